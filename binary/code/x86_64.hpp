// Reading and writing x86-64 code.
#pragma once
#include <elf.h>

#include "binary/code/effect.hpp"
#include "binary/code/instruction.hpp"

namespace perfregion::binary::x86_64 {

inline constexpr size_t kPatchSize = 5;
inline constexpr const char* kTooShort = "it is too short: a jump takes 5 bytes";
inline constexpr uint16_t kMachine = EM_X86_64;
inline constexpr size_t kInstructionAlignment = 1;
inline constexpr size_t kShortReach = 130;

// DWARF's numbers, and how far above the stack pointer the frame begins on entry.
inline constexpr uint32_t kStackPointer = 7;
inline constexpr uint32_t kFramePointer = 6;
inline constexpr int64_t kEntryFrameOffset = 8;

inline constexpr uint32_t kRelative = R_X86_64_RELATIVE;

// Null, or why nothing can be decoded.
const char* decoder_problem();

// Decodes one function, in order.
class Decoder {
public:
    static Instruction next(Bytes code, uint64_t address);
};

Effect effect_of(Bytes code, uint64_t address);

// call, jmp, jcc and lea with 32-bit displacements.
inline Reference far_reference(Bytes code, uint64_t address) {
    if (code.size() < 6) return {};
    if ((code[0] & 0xfe) == 0xe8) return {address + 5 + load<int32_t>(code, 1), true};
    const bool is_branch = code[0] == 0x0f && (code[1] & 0xf0) == 0x80;
    if (!is_branch && (code[0] != 0x8d || (code[1] & 0xc7) != 0x05)) return {};
    return {address + 6 + load<int32_t>(code, 2), is_branch};
}

// jmp, jcc, loop and jrcxz with 8-bit displacements.
inline Reference short_reference(Bytes code, uint64_t address) {
    if (code.size() < 2 || (code[0] != 0xeb && (code[0] & 0xf0) != 0x70 && (code[0] & 0xfc) != 0xe0))
        return {};
    return {address + 2 + load<int8_t>(code, 1), true};
}

void emit_jump(Code& out, uint64_t target, plan::Base base);
void emit_absolute_jump(Code& out, uint64_t target, plan::Base base = plan::Base::file);
// The last four bytes of an instruction.
void emit_relative_field(Code& out, uint64_t target, plan::Base base);
// The movable instruction at the start of `code`. One with a target gets this one, and a call becomes a jump.
void emit_instruction(Code& out, Bytes code, uint64_t address, uint64_t target, plan::Base base);

// A jump to the function's thunk.
Code entry_patch();
// `code` is whole, movable instructions from `address`. Every way through runs one instruction more.
Code displaced_code(Bytes code, uint64_t address);

}  // namespace perfregion::binary::x86_64
