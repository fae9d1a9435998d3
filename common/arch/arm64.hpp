#pragma once
#include <cstddef>
#include <cstdint>

namespace perfregion::arch {

inline constexpr uint64_t kConfigUserRead = 2;
inline constexpr uint64_t kConfigWideCounter = 1;

inline constexpr const char* kClockSource = "arch_sys_counter";
inline constexpr const char* kUserReadFix = "sudo sysctl kernel.perf_user_access=1";

inline constexpr unsigned kKernelAddressBit = 55;

inline constexpr size_t kMaxPageSize = 65536;

// The first glibc for this architecture was 2.17, so no symbol has an older version.
inline constexpr int kFirstGlibc = 17;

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

[[gnu::always_inline]] inline long system_call_if(bool wanted, long number, long otherwise) {
    register long x8 asm("x8") = number;
    register long x0 asm("x0") = otherwise;
    asm volatile("cbz %w1, 1f; svc 0; b 2f; 1: nop; b 2f; 2:"
                 : "+r"(x0)
                 : "r"(uint32_t{wanted}), "r"(x8)
                 : "memory");
    return x0;
}

[[gnu::always_inline]] inline void fence() { asm volatile("isb" ::: "memory"); }

// isb alone waits for no access to memory.
[[gnu::always_inline]] inline void await_stores() { asm volatile("dsb ish" ::: "memory"); }
[[gnu::always_inline]] inline void await_loads() { asm volatile("dsb ishld" ::: "memory"); }

// The counter may be read out of order, and so later than what follows it.
[[gnu::always_inline]] inline void await_ticks() { fence(); }

// Access follows the thread's events: with none on this core, mrs is an illegal instruction.
inline constexpr bool kIdleCountersAreReadable = false;

inline bool is_common_counter(uint32_t index, uint32_t general) { return index < general; }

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

[[gnu::always_inline]] inline void store_ticks(uint64_t& to) {
    *static_cast<volatile uint64_t*>(&to) = ticks();
}

[[gnu::always_inline]] inline bool equals(const volatile uint32_t& word, uint32_t value) {
    return word == value;
}

[[gnu::always_inline]] inline bool subtract(uint32_t& from, const volatile uint32_t& word) {
    from -= word;
    return from == 0;
}

// A signal handler that runs between the load and the store leaves the flag as it found it.
[[gnu::always_inline]] inline bool take_flag(uint8_t& flag) {
    volatile uint8_t& shared = flag;
    const bool was_set = shared != 0;
    shared = 0;
    asm volatile("" ::: "memory");
    return was_set;
}

[[gnu::always_inline]] inline uint64_t exchange_add(uint64_t& total, uint64_t amount) {
    total += amount;
    return total - amount;
}

[[gnu::always_inline]] inline int64_t larger(int64_t kept, int64_t value) {
    asm("cmp %0, %1; csel %0, %0, %1, gt" : "+r"(kept) : "r"(value) : "cc");
    return kept;
}

[[gnu::always_inline]] inline int64_t smaller(int64_t kept, int64_t value) {
    asm("cmp %0, %1; csel %0, %0, %1, lt" : "+r"(kept) : "r"(value) : "cc");
    return kept;
}

template <unsigned Bits>
[[gnu::always_inline]] inline uint64_t log_linear(uint64_t value) {
    const auto top = static_cast<uint64_t>(63 - __builtin_clzll(value));
    return top << Bits | value << (63 - top) << 1 >> (64 - Bits);
}

[[gnu::always_inline]] inline uint64_t valgrind_request(const uint64_t (&arguments)[6]) {
    register uint64_t result asm("x3") = 0;
    register const uint64_t* x4 asm("x4") = arguments;
    asm volatile("ror x12, x12, 3; ror x12, x12, 13; ror x12, x12, 51; ror x12, x12, 61; orr x10, x10, x10"
                 : "+r"(result)
                 : "r"(x4)
                 : "memory");
    return result;
}

inline long clone(long flags, void* top, int (*function)(void*), void* argument) {
    register long x0 asm("x0") = flags;
    register void* x1 asm("x1") = top;
    register int (*x5)(void*) asm("x5") = function;
    register void* x6 asm("x6") = argument;
    register long x8 asm("x8") = 220;  // clone; 93 is exit
    asm volatile("svc 0; cbnz x0, 1f; mov x29, 0; mov x0, x6; blr x5; mov x8, 93; svc 0; 1:"
                 : "+r"(x0)
                 : "r"(x1), "r"(x5), "r"(x6), "r"(x8)
                 : "memory");
    return x0;
}

inline void call_on_stack(void* top, void (*function)(void*), void* argument) {
    register void* x0 asm("x0") = argument;
    register void (*x1)(void*) asm("x1") = function;
    register void* x2 asm("x2") = top;
    asm volatile("mov x19, sp; mov sp, x2; blr x1; mov sp, x19"
                 : "+r"(x0), "+r"(x1), "+r"(x2)
                 :
                 : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
                   "x17", "x18", "x19", "x30", "cc", "memory");
}

}  // namespace perfregion::arch

#define PERFREGION_DEFINE_VFORK(before, after)                                          \
    asm(".pushsection .text; .balign 4; .globl vfork; .type vfork, %function; vfork:\n" \
        "hint 34; mov x0, x30; str x30, [sp, -16]!; bl " #before                        \
        "; ldr x30, [sp], 16\n"                                                         \
        "mov x16, x0; cbnz x1, 1f; br x16\n"                                            \
        "1: blr x16; bl " #after                                                        \
        "\n"                                                                            \
        "mov x30, x1; ret; .size vfork, . - vfork; .popsection")
