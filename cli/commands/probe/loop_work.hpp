// Work that spends a core's slots in a known way on any CPU, and arithmetic of a known amount.
//
// The random branch waits for a chain of multiplications, and has no-ops behind it. So the core issues much
// of the wrong path before it finds out. With an early branch, most of the loss would show as front end.
#pragma once
#include <cstdint>

#include "cli/commands/probe/work.hpp"

namespace perfregion::probe {

inline constexpr uint64_t kHopsOfARound = 16;
// An FMA counts twice.
inline constexpr uint64_t kFlopsOfARound = 24;
inline constexpr uint64_t kVectorFlopsOfARound = 20;

#if defined(__x86_64__)
[[gnu::always_inline]] inline void chase(const void* link, uint64_t rounds) {
    asm volatile(R"(
    1:  .rept %c2
        mov (%0), %0
        .endr
        dec %1
        jnz 1b)"
                 : "+r"(link), "+r"(rounds)
                 : "i"(kHopsOfARound)
                 : "cc", "memory");
}

// Returns the next seed.
[[gnu::always_inline]] inline uint64_t branch_at_random(uint64_t seed, uint64_t rounds) {
    asm volatile(R"(
    1:  .rept 4
        imul %2, %0
        .endr
        add $1, %0
        js 2f
        nop
    2:  .rept 16
        nop
        .endr
        dec %1
        jnz 1b)"
                 : "+&r"(seed), "+&r"(rounds)
                 : "r"(kChainFactor)
                 : "cc");
    return seed;
}

// Eight sums, as no core has more adders.
[[gnu::always_inline]] inline void add_independently(uint64_t rounds) {
    asm volatile(R"(
    1:  .rept 8
        .irp sum, rax, rdx, rsi, rdi, r8, r9, r10, r11
        add %0, %%\sum
        .endr
        .endr
        dec %0
        jnz 1b)"
                 : "+r"(rounds)
                 :
                 : "cc", "rax", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
}

inline bool can_do_arithmetic() { return __builtin_cpu_supports("avx") && __builtin_cpu_supports("fma"); }

// On zeros, since a denormal would take a slow path.
[[gnu::always_inline]] inline void do_arithmetic(uint64_t rounds) {
    asm volatile(R"(
        vxorps %%xmm0, %%xmm0, %%xmm0
        vxorps %%xmm2, %%xmm2, %%xmm2
    1:  .rept 4
        vaddsd %%xmm0, %%xmm0, %%xmm1
        .endr
        vmulpd %%xmm0, %%xmm0, %%xmm1
        vmulpd %%xmm0, %%xmm0, %%xmm1
        vaddpd %%ymm0, %%ymm0, %%ymm1
        vmulps %%ymm0, %%ymm0, %%ymm1
        vfmadd231pd %%xmm0, %%xmm0, %%xmm2
        dec %0
        jnz 1b
        vzeroupper)"
                 : "+r"(rounds)
                 :
                 : "cc", "xmm0", "xmm1", "xmm2");
}
#else
[[gnu::always_inline]] inline void chase(const void* link, uint64_t rounds) {
    asm volatile(R"(
    1:  .rept %c2
        ldr %0, [%0]
        .endr
        subs %1, %1, 1
        b.ne 1b)"
                 : "+r"(link), "+r"(rounds)
                 : "i"(kHopsOfARound)
                 : "cc", "memory");
}

// A multiplication takes only two cycles here, so there are more.
[[gnu::always_inline]] inline uint64_t branch_at_random(uint64_t seed, uint64_t rounds) {
    asm volatile(R"(
    1:  .rept 6
        mul %0, %0, %2
        .endr
        adds %0, %0, 1
        b.mi 2f
        nop
    2:  .rept 16
        nop
        .endr
        subs %1, %1, 1
        b.ne 1b)"
                 : "+&r"(seed), "+&r"(rounds)
                 : "r"(kChainFactor)
                 : "cc");
    return seed;
}

[[gnu::always_inline]] inline void add_independently(uint64_t rounds) {
    asm volatile(R"(
    1:  .rept 8
        .irp sum, x8, x9, x10, x11, x12, x13, x14, x15
        add \sum, \sum, %0
        .endr
        .endr
        subs %0, %0, 1
        b.ne 1b)"
                 : "+r"(rounds)
                 :
                 : "cc", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15");
}

inline bool can_do_arithmetic() { return true; }

[[gnu::always_inline]] inline void do_arithmetic(uint64_t rounds) {
    asm volatile(R"(
        movi v0.2d, 0
        movi v2.2d, 0
        movi v3.2d, 0
    1:  .rept 4
        fadd d1, d0, d0
        .endr
        fmul v1.2d, v0.2d, v0.2d
        fmul v1.2d, v0.2d, v0.2d
        fadd v1.4s, v0.4s, v0.4s
        fmla v2.4s, v0.4s, v0.4s
        fmla v3.2d, v0.2d, v0.2d
        subs %0, %0, 1
        b.ne 1b)"
                 : "+r"(rounds)
                 :
                 : "cc", "v0", "v1", "v2", "v3");
}
#endif

}  // namespace perfregion::probe
