#pragma once
#include <cstddef>
#include <cstdint>

namespace perfregion::arch {

// perf_event_attr::config1 bits that ask for user-space reads, and for a 64-bit counter.
inline constexpr uint64_t kConfigUserRead = 0;
inline constexpr uint64_t kConfigWideCounter = 0;

// The kernel's name for the clock that ticks() reads.
inline constexpr const char* kClockSource = "tsc";
inline constexpr const char* kUserReadFix = "echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc";

// No page is larger.
inline constexpr size_t kMaxPageSize = 4096;

[[gnu::always_inline]] inline long system_call(long number, long a, long b, long c) {
    asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return number;
}

[[gnu::always_inline]] inline long system_call(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 asm("r10") = d;
    register long r8 asm("r8") = e;
    register long r9 asm("r9") = f;
    asm volatile("syscall"
                 : "+a"(number)
                 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                 : "rcx", "r11", "memory");
    return number;
}

// Earlier instructions finish before later ones start.
[[gnu::always_inline]] inline void fence() { asm volatile("lfence" ::: "memory"); }

// Reads hardware counter `index` into `to`. Storing the halves is an instruction less than joining them.
[[gnu::always_inline]] inline void store_counter(uint32_t index, uint64_t& to) {
    asm volatile("rdpmc; movl %%eax, %0; movl %%edx, %H0" : "=o"(to) : "c"(index) : "rax", "rdx");
}

[[gnu::always_inline]] inline uint64_t counter(uint32_t index) {
    uint64_t low = 0;
    uint64_t high = 0;
    asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
    return low + (high << 32);
}

[[gnu::always_inline]] inline uint64_t ticks() {
    uint64_t low = 0;
    uint64_t high = 0;
    asm volatile("rdtsc" : "=a"(low), "=d"(high));
    return low + (high << 32);
}

// Clears a flag of 0 or 1 and tells if it was set. One instruction, so no signal can come between.
[[gnu::always_inline]] inline bool take_flag(uint8_t& flag) {
    bool was_set = false;
    asm volatile("shrb %0" : "+m"(flag), "=@ccc"(was_set) : : "memory");
    return was_set;
}

}  // namespace perfregion::arch
