// Work whose counts are known in advance.
#pragma once
#include <cstdint>

namespace perfregion::probe {

inline constexpr uint64_t kPageStride = 65536;  // no page is larger
inline constexpr uint64_t kChainRound = 64;
// Odd and wide, so that no product is one that a CPU could finish early.
inline constexpr uint64_t kChainFactor = 0x9e3779b97f4a7c15;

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

// The loop's own instructions run in the shadow of the multiplications.
[[gnu::always_inline]] inline void multiply_in_chain(uint64_t count) {
    uint64_t product = kChainFactor;
    asm volatile("1: imul %2, %0\ndec %1\njnz 1b" : "+&r"(product), "+&r"(count) : "r"(kChainFactor) : "cc");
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

[[gnu::always_inline]] inline void multiply_in_chain(uint64_t count) {
    uint64_t product = kChainFactor;
    asm volatile("1: mul %0, %0, %2\nsubs %1, %1, 1\nb.ne 1b"
                 : "+&r"(product), "+&r"(count)
                 : "r"(kChainFactor)
                 : "cc");
}
#endif

[[gnu::always_inline]] inline void touch(volatile char* memory, uint64_t pages) {
    for (uint64_t page = 0; page < pages; ++page) memory[page * kPageStride] = 1;
}

}  // namespace perfregion::probe
