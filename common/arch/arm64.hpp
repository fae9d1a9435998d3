#pragma once
#include <cstddef>
#include <cstdint>

namespace perfregion::arch {

inline constexpr uint64_t kConfigUserRead = 2;
inline constexpr uint64_t kConfigWideCounter = 1;

inline constexpr const char* kClockSource = "arch_sys_counter";
inline constexpr const char* kUserReadFix = "sudo sysctl kernel.perf_user_access=1";

inline constexpr size_t kMaxPageSize = 65536;

[[gnu::always_inline]] inline long system_call(long number, long a, long b, long c, long d = 0, long e = 0,
                                               long f = 0) {
    register long x8 asm("x8") = number;
    register long x0 asm("x0") = a;
    register long x1 asm("x1") = b;
    register long x2 asm("x2") = c;
    register long x3 asm("x3") = d;
    register long x4 asm("x4") = e;
    register long x5 asm("x5") = f;
    asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

[[gnu::always_inline]] inline void fence() { asm volatile("isb" ::: "memory"); }

// mrs names its register in the instruction, so this jumps into a table: 0 to 30 are the event
// counters and 31 is the cycle counter. Every entry costs the same.
[[gnu::always_inline]] inline uint64_t counter(uint32_t index) {
    uint64_t value = 0;
    asm volatile(
        "adr %0, 1f\n\t"
        "add %0, %0, %w1, uxtw #3\n\t"
        "br %0\n"
        "1:\n\t"
        ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n\t"
        "mrs %0, pmevcntr\\n\\()_el0\n\t"
        "b 2f\n\t"
        ".endr\n\t"
        "mrs %0, pmccntr_el0\n\t"
        "b 2f\n"
        "2:"
        : "=&r"(value)
        : "r"(index));
    return value;
}

[[gnu::always_inline]] inline void store_counter(uint32_t index, uint64_t& to) {
    *static_cast<volatile uint64_t*>(&to) = counter(index);
}

[[gnu::always_inline]] inline uint64_t ticks() {
    uint64_t value = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
}

// A signal handler that runs between the load and the store leaves the flag as it found it.
[[gnu::always_inline]] inline bool take_flag(uint8_t& flag) {
    volatile uint8_t& shared = flag;
    const bool was_set = shared != 0;
    shared = 0;
    asm volatile("" ::: "memory");
    return was_set;
}

}  // namespace perfregion::arch
