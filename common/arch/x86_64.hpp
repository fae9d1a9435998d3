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

// No address in user space has this bit, whatever tags it carries.
inline constexpr unsigned kKernelAddressBit = 63;

// No page is larger.
inline constexpr size_t kMaxPageSize = 4096;

// The first glibc for this architecture was 2.2, so no symbol has an older version.
inline constexpr int kFirstGlibc = 2;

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

// Makes a system call of no arguments only if `wanted`, and else gives `otherwise`. Both take as many
// instructions and branches.
[[gnu::always_inline]] inline long system_call_if(bool wanted, long number, long otherwise) {
    asm volatile("test %1, %1; jz 1f; syscall; jmp 2f; 1: mov %2, %0; jmp 2f; 2:"
                 : "+&a"(number)
                 : "q"(wanted), "r"(otherwise)
                 : "rcx", "r11", "cc", "memory");
    return number;
}

// Earlier instructions finish before later ones start.
[[gnu::always_inline]] inline void fence() { asm volatile("lfence" ::: "memory"); }

// Before a fence(): earlier stores have reached the cache too. A locked instruction is cheaper than mfence.
[[gnu::always_inline]] inline void await_stores() { asm volatile("lock orl $0, (%%rsp)" ::: "cc", "memory"); }

// Before a fence(): earlier loads have their values. Here the fence itself waits for that.
[[gnu::always_inline]] inline void await_loads() {}

// After ticks() at an end: nothing later delays that reading. Here a younger instruction never does, and a
// fence would add a fifth to a pair's time.
[[gnu::always_inline]] inline void await_ticks() { asm volatile("" ::: "memory"); }

// Whether a thread may read a counter that holds none of its events. It gets junk.
inline constexpr bool kIdleCountersAreReadable = true;

// Whether every core type has this rdpmc index, if each has `general` general-purpose counters or more.
inline bool is_common_counter(uint32_t index, uint32_t general) {
    constexpr uint32_t kFixed = 1U << 30;
    constexpr uint32_t kCommonFixedCounters = 3;
    return index < general || index - kFixed < kCommonFixedCounters;
}

using Half [[gnu::may_alias]] = uint32_t;

// Reads hardware counter `index` into `to`. Storing the halves is an instruction less than joining them.
[[gnu::always_inline]] inline void store_counter(uint32_t index, uint64_t& to) {
    auto* halves = reinterpret_cast<Half*>(&to);
    asm volatile("rdpmc; mov %%eax, %0; mov %%edx, %1"
                 : "=m"(halves[0]), "=m"(halves[1])
                 : "c"(index)
                 : "rax", "rdx");
}

[[gnu::always_inline]] inline uint64_t ticks() {
    uint64_t low = 0;
    uint64_t high = 0;
    asm volatile("rdtsc" : "=a"(low), "=d"(high));
    return low + (high << 32);
}

[[gnu::always_inline]] inline void store_ticks(uint64_t& to) {
    auto* halves = reinterpret_cast<Half*>(&to);
    asm volatile("rdtsc; mov %%eax, %0; mov %%edx, %1" : "=m"(halves[0]), "=m"(halves[1]) : : "rax", "rdx");
}

// Compilers load a volatile word with an instruction of its own. These two do not.
[[gnu::always_inline]] inline bool equals(const volatile uint32_t& word, uint32_t value) {
    bool equal = false;
    asm volatile("cmp %1, %2" : "=@ccz"(equal) : "m"(word), "r"(value));
    return equal;
}

// Tells if the result is 0.
[[gnu::always_inline]] inline bool subtract(uint32_t& from, const volatile uint32_t& word) {
    bool zero = false;
    asm volatile("sub %2, %0" : "+r"(from), "=@ccz"(zero) : "m"(word));
    return zero;
}

// Clears a flag of 0 or 1 and tells if it was set. One instruction, so no signal can come between.
[[gnu::always_inline]] inline bool take_flag(uint8_t& flag) {
    bool was_set = false;
    asm volatile("shrb %0" : "+m"(flag), "=@ccc"(was_set) : : "memory");
    return was_set;
}

// Returns what was there. Not atomic.
[[gnu::always_inline]] inline uint64_t exchange_add(uint64_t& total, uint64_t amount) {
    asm("xadd %0, %1" : "+r"(amount), "+m"(total) : : "cc");
    return amount;
}

// Never a branch, so that the cost does not depend on the data.
[[gnu::always_inline]] inline int64_t larger(int64_t kept, int64_t value) {
    asm("cmp %1, %0; cmovl %1, %0" : "+r"(kept) : "r"(value) : "cc");
    return kept;
}

[[gnu::always_inline]] inline int64_t smaller(const int64_t& kept, int64_t value) {
    asm("cmp %1, %0; cmovg %1, %0" : "+r"(value) : "m"(kept) : "cc");
    return value;
}

// The position of the top bit of `value`, which is not 0, followed by the `Bits` bits below that one.
template <unsigned Bits>
[[gnu::always_inline]] inline uint64_t log_linear(uint64_t value) {
    uint64_t result = 0;
    asm("bsr %1, %0; ror %%cl, %1; shld %2, %1, %0" : "=&c"(result), "+r"(value) : "i"(Bits) : "cc");
    return result;
}

// The rotations cancel out, and tell Valgrind that this is a request. The result stays 0 without it.
[[gnu::always_inline]] inline uint64_t valgrind_request(const uint64_t (&arguments)[6]) {
    uint64_t result = 0;
    asm volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi; xchg %%rbx, %%rbx"
                 : "+d"(result)
                 : "a"(arguments)
                 : "cc", "memory");
    return result;
}

// Starts a process that exits with `function(argument)`, on another stack. Returns its id, or -errno.
inline long clone(long flags, void* top, int (*function)(void*), void* argument) {
    long result = 56;  // clone; 60 is exit
    register void* r8 asm("r8") = argument;
    register int (*r9)(void*) asm("r9") = function;
    asm volatile(
        "syscall; test %%rax, %%rax; jnz 1f\n\t"
        "xor %%ebp, %%ebp; mov %%r8, %%rdi; call *%%r9; mov %%eax, %%edi; mov $60, %%eax; syscall\n"
        "1:"
        : "+a"(result)
        : "D"(flags), "S"(top), "r"(r8), "r"(r9)
        : "rcx", "r11", "cc", "memory");
    return result;
}

// Calls `function(argument)` on another stack.
inline void call_on_stack(void* top, void (*function)(void*), void* argument) {
    asm volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%1; mov %%rbx, %%rsp"
                 : "+D"(argument), "+S"(function), "+d"(top)
                 :
                 : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
}

}  // namespace perfregion::arch

// Defines vfork around the next one. Its child shares the stack, so `before` keeps the return address
// elsewhere. before(return_address) gives {next vfork, whether to wrap it}, and after(result) gives
// {result, return_address}.
#define PERFREGION_DEFINE_VFORK(before, after)                                  \
    asm(".pushsection .text; .globl vfork; .type vfork, @function; vfork:\n"    \
        "mov (%rsp), %rdi; push %rax; call " #before                            \
        "; pop %rcx\n"                                                          \
        "test %edx, %edx; jnz 1f; jmp *%rax\n"                                  \
        "1: pop %rcx; call *%rax; mov %eax, %edi; call " #after                 \
        "\n"                                                                    \
        "test %eax, %eax; jnz 2f; jmp *%rdx\n" /* the shadow stack is shared */ \
        "2: push %rdx; ret; .size vfork, . - vfork; .popsection")
