#pragma once
#include <cstdint>

namespace perfregion::arch {

inline constexpr uint32_t kRegisterArguments = 8;
inline constexpr uint32_t kLibgccContextRegisters = 98;
inline constexpr bool kCallPushesReturnAddress = false;
inline constexpr bool kHasProbes = false;  // of loops
inline constexpr uintptr_t kReturnInStub = 0;
inline uintptr_t stack_saved_in(const void*) { return 0; }

struct Registers {
    uint64_t arguments[kRegisterArguments];
    uint64_t x8_to_x15[8];
};

struct EntryFrame {
    Registers registers;
    uintptr_t next;    // x16
    uintptr_t callee;  // x17
    uint64_t x18;
    uintptr_t return_address;

    void go_through(uintptr_t stub, uintptr_t function) {
        next = stub;
        callee = function;
    }
    // The unwinder expects x30 to point into the stub from its first instruction on.
    void return_through(uintptr_t stub, uintptr_t function) {
        go_through(stub, function);
        return_address = stub + 4;
    }
};

struct ExitFrame {
    Registers registers;
    uint64_t x16;
    uintptr_t site_address;  // x17
    uint64_t x18;
    uintptr_t return_address;

    uint64_t result() const { return registers.arguments[0]; }
    template <class Site>
    const Site& site(const Site*, uintptr_t, uintptr_t) const {
        return *reinterpret_cast<const Site*>(site_address);
    }
};

inline bool stub_has_pushed(uintptr_t) { return false; }

inline uintptr_t without_signature(uintptr_t saved) { return saved << 16 >> 16; }

struct FrameRegisters {
    uintptr_t code;
    uintptr_t stack;
    uint64_t x19_to_x30[12];

    [[gnu::always_inline]] void capture() {
        asm volatile(
            "adr x16, 1f; 1: mov x17, sp; stp x16, x17, [%0]; stp x19, x20, [%0, 16]; stp x21, x22, [%0, "
            "32]\n"
            "stp x23, x24, [%0, 48]; stp x25, x26, [%0, 64]; stp x27, x28, [%0, 80]; stp x29, x30, [%0, 96]"
            :
            : "r"(this)
            : "x16", "x17", "memory");
    }

    // libunwind has a type of its own for the context.
    template <class Context>
    void copy_to(Context& context) const {
        for (int i = 0; i < 12; ++i) context.regs[19 + i] = x19_to_x30[i];
        context.sp = stack;
        context.pc = code;
    }
};

// chkfeat clears bit 0 if the guarded control stack is on, and does nothing on older CPUs.
inline bool has_shadow_stack() {
    register uint64_t x16 asm("x16") = 1;
    asm volatile("hint 40" : "+r"(x16));
    return x16 == 0;
}

class VectorsKept {
public:
#define PERFREGION_EACH_VECTOR(instruction)                                                 \
    ".arch_extension fp\n\t"                                                                \
    ".irp "                                                                                 \
    "n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30," \
    "31\n\t" instruction                                                                    \
    " q\\n, [%1, 16 * \\n]\n\t"                                                             \
    ".endr\n\t"
    VectorsKept() {
        asm volatile(PERFREGION_EACH_VECTOR("str") "mrs %0, fpsr" : "=r"(status_) : "r"(area_) : "memory");
    }
    ~VectorsKept() {
        asm volatile(PERFREGION_EACH_VECTOR("ldr") "msr fpsr, %0" : : "r"(status_), "r"(area_) : "memory");
    }
#undef PERFREGION_EACH_VECTOR
    VectorsKept(const VectorsKept&) = delete;
    VectorsKept& operator=(const VectorsKept&) = delete;

private:
    alignas(16) char area_[512];
    uint64_t status_;
};

}  // namespace perfregion::arch
