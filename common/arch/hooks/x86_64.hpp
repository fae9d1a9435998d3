#pragma once
#include <cpuid.h>
#include <sys/ucontext.h>

#include <cstdint>
#include <initializer_list>

#include "common/arch/hooks/stubs.h"

namespace perfregion::arch {

inline constexpr uint32_t kRegisterArguments = 6;
// libgcc's _Unwind_Context starts with these, then has a CFA and an address.
inline constexpr uint32_t kLibgccContextRegisters = 18;
inline constexpr bool kCallPushesReturnAddress = true;
inline constexpr bool kHasProbes = true;  // of loops

struct Registers {
    uint64_t arguments[kRegisterArguments];  // rdi, rsi, rdx, rcx, r8, r9
    uint64_t rax;
    uint64_t r10;
    uint64_t r11;
};

struct EntryFrame {
    Registers registers;
    uintptr_t next;    // where the trampoline goes
    uintptr_t callee;  // the Hook on the way in; on the way out, what `next` calls
    uintptr_t return_address;

    void go_through(uintptr_t stub, uintptr_t function) {
        next = stub;
        callee = function;
    }
    void return_through(uintptr_t stub, uintptr_t function) { go_through(stub, function); }
};

struct ExitFrame {
    Registers registers;
    uintptr_t in_stub;
    uintptr_t return_address;

    uint64_t result() const { return registers.rax; }
    template <class Site>
    const Site& site(const Site* sites, uintptr_t stubs, uintptr_t stub_size) const {
        return sites[(in_stub - stubs) / stub_size];
    }
};

// Where in a stub its function returns to.
inline constexpr uintptr_t kReturnInStub = 4;

// Whether a stub, at this address in it, has put the real return address on the stack.
inline bool stub_has_pushed(uintptr_t address) { return address % PERFREGION_STUB_SIZE >= 10; }

// A return address as it is saved, less any pointer authentication code.
inline uintptr_t without_signature(uintptr_t saved) { return saved; }

// What an unwinder needs to start from the function that captures it, while that function runs.
struct FrameRegisters {
    uintptr_t code;
    uintptr_t stack;
    uint64_t callee_saved[6];

    [[gnu::always_inline]] void capture() {
        asm volatile(
            "lea 1f(%%rip), %%rax; 1: mov %%rax, (%0); mov %%rsp, 8(%0); mov %%rbx, 16(%0); mov %%rbp, "
            "24(%0)\n"
            "mov %%r12, 32(%0); mov %%r13, 40(%0); mov %%r14, 48(%0); mov %%r15, 56(%0)"
            :
            : "r"(this)
            : "rax", "memory");
    }

    void copy_to(mcontext_t& context) const {
        const uint64_t* value = callee_saved;
        for (const int place : {REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15})
            context.gregs[place] = static_cast<greg_t>(*value++);
        context.gregs[REG_RSP] = static_cast<greg_t>(stack);
        context.gregs[REG_RIP] = static_cast<greg_t>(code);
    }
};

// The stack pointer in a jmp_buf, which glibc keeps mangled with the thread's pointer guard.
inline uintptr_t stack_saved_in(const void* jump_buffer) {
    uintptr_t stack = static_cast<const uintptr_t*>(jump_buffer)[6];
    asm("ror $17, %0; xor %%fs:0x30, %0" : "+r"(stack));
    return stack;
}

// rdssp does nothing where there is no shadow stack.
inline bool has_shadow_stack() {
    uint64_t pointer = 0;
    asm volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer));
    return pointer != 0;
}

// Keeps the x87, SSE, AVX and AVX-512 registers across calls into other libraries.
class VectorsKept {
public:
    VectorsKept() {
        for (uint64_t& word : area_.header) *static_cast<volatile uint64_t*>(&word) = 0;
        if (has_xsave()) {
            asm volatile("xsave64 %0" : "+m"(area_) : "a"(kComponents), "d"(0) : "memory");
        } else {
            asm volatile("fxsave64 %0" : "+m"(area_) : : "memory");
        }
    }
    VectorsKept(const VectorsKept&) = delete;
    VectorsKept& operator=(const VectorsKept&) = delete;
    ~VectorsKept() {
        if (has_xsave()) {
            asm volatile("xrstor64 %0" : : "m"(area_), "a"(kComponents), "d"(0) : "memory");
        } else {
            asm volatile("fxrstor64 %0" : : "m"(area_) : "memory");
        }
    }

private:
    static bool has_xsave() {
        static uint32_t features = 0;  // cpuid traps in a VM
        if (features == 0) {
            uint32_t unused = 0;
            __get_cpuid(1, &unused, &unused, &features, &unused);
        }
        return (features & bit_OSXSAVE) != 0;
    }

    static constexpr uint32_t kComponents = 0xe7;
    struct alignas(64) {
        char legacy[512];
        uint64_t header[8];
        char extended[2112];
    } area_;
};

}  // namespace perfregion::arch
