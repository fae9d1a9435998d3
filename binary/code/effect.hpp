// What an x86-64 instruction does to the general registers, as far as the analysis of loops follows it.
#pragma once
#include <cstdint>

namespace perfregion::binary {

// Registers have DWARF's numbers.
struct Effect {
    static constexpr uint8_t kRegisters = 16;
    static constexpr uint8_t kNoRegister = kRegisters;

    enum Operation : uint8_t {
        other,
        move,
        widen,  // 32 bits to 64, with the sign
        address_of,
        add,
        subtract,
        step_by_one,  // up or down
        exclusive_or,
        push,
        pop,
        nothing,
        breakpoint,
        trap,
        set_direction,
    };
    struct Operand {
        enum Kind : uint8_t { none, in_register, in_memory, constant } kind = none;
        uint8_t base = kNoRegister;  // or the register itself
        uint8_t index = kNoRegister;
        uint8_t scale = 0;
        uint16_t bits = 0;
        int64_t number = 0;  // the constant, or the displacement; one from rip is made absolute
    };

    Operation operation = other;
    Operand first;  // the destination, if there is one
    Operand second;
    uint16_t written = 0;   // a bit for each register
    uint16_t mnemonic = 0;  // the decoder's number
    uint16_t widest_bits = 0;
    uint8_t target_bytes = 0;      // the size of a relative target, which ends the instruction
    bool computes_vector = false;  // of several numbers, other than by moving or masking them
    bool accesses_memory = false;
    bool stores = false;  // other than through the stack pointer

    bool writes(uint32_t dwarf_register) const { return (written >> dwarf_register & 1) != 0; }
    bool may_be_padding() const { return operation == nothing || operation == breakpoint; }
    // Compilers make these up to prepare registers, and give them any line.
    bool is_trivial() const {
        if (accesses_memory) return false;
        const bool clears =
            operation == exclusive_or && first.kind == second.kind && first.base == second.base;
        return clears || operation == move || operation == widen || operation == address_of ||
               operation == nothing;
    }
};

}  // namespace perfregion::binary
