// Work whose counts are known in advance.
#pragma once
#include <cstdint>

namespace perfregion::probe {

inline constexpr uint64_t kPageStride = 65536;  // no page is larger
inline constexpr uint64_t kChainRound = 64;

#if defined(__x86_64__)
template <uint64_t kRounds>
[[gnu::always_inline]] inline void spin() {
    asm volatile("mov %0, %%ecx\n1: dec %%ecx\njnz 1b" : : "i"(kRounds) : "rcx", "cc");
}

// Between registers, since some CPUs fold the addition of a constant away.
[[gnu::always_inline]] inline void add_in_chain(uint64_t rounds) {
    uint64_t sum = 0;
    asm volatile("1:\n.rept %c2\nadd %1, %0\n.endr\ndec %1\njnz 1b"
                 : "+r"(sum), "+r"(rounds)
                 : "i"(kChainRound)
                 : "cc");
}
#else
template <uint64_t kRounds>
[[gnu::always_inline]] inline void spin() {
    // A literal, since one mov cannot hold every count.
    asm volatile("ldr x9, =%c0\n1: subs x9, x9, 1\nb.ne 1b" : : "i"(kRounds) : "x9", "cc");
}

[[gnu::always_inline]] inline void add_in_chain(uint64_t rounds) {
    uint64_t sum = 0;
    asm volatile("1:\n.rept %c2\nadd %0, %0, %1\n.endr\nsubs %1, %1, 1\nb.ne 1b"
                 : "+r"(sum), "+r"(rounds)
                 : "i"(kChainRound)
                 : "cc");
}
#endif

[[gnu::always_inline]] inline void touch(volatile char* memory, uint64_t pages) {
    for (uint64_t page = 0; page < pages; ++page) memory[page * kPageStride] = 1;
}

}  // namespace perfregion::probe
