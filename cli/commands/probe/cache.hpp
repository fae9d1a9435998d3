// Makes the next load of a line miss every cache, without a buffer that is larger than they are.
#pragma once

namespace perfregion::probe {

#if defined(__x86_64__)
inline void evict(const volatile void* line) { asm volatile("clflush (%0)" : : "r"(line) : "memory"); }
inline void await_evictions() { asm volatile("mfence; lfence" ::: "memory"); }
#else
inline void evict(const volatile void* line) { asm volatile("dc civac, %0" : : "r"(line) : "memory"); }
inline void await_evictions() { asm volatile("dsb sy; isb" ::: "memory"); }
#endif

}  // namespace perfregion::probe
