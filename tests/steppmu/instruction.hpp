// One decoded instruction, and what it adds to the counters.
#pragma once
#include <Zydis/Zydis.h>

#include "tests/steppmu/retired.hpp"
#include "tests/steppmu/tracee.hpp"

struct Instruction {
    ZydisDecodedInstruction info{};  // ZYDIS_MNEMONIC_INVALID if it could not be read
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]{};
    Retired did;
};

inline bool chases_a_pointer(const Instruction& instruction) {
    const ZydisDecodedOperand& to = instruction.operands[0];
    const ZydisDecodedOperand& from = instruction.operands[1];
    return instruction.info.mnemonic == ZYDIS_MNEMONIC_MOV && to.type == ZYDIS_OPERAND_TYPE_REGISTER &&
           from.type == ZYDIS_OPERAND_TYPE_MEMORY && from.mem.base == to.reg.value;
}

inline Instruction decode(const Tracee& tracee, uint64_t at) {
    static const ZydisDecoder decoder = [] {
        ZydisDecoder fresh;
        ZydisDecoderInit(&fresh, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
        return fresh;
    }();
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH]{};
    const ssize_t size = tracee.read(at, bytes, sizeof bytes);
    Instruction out;
    if (size <= 0 || !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &out.info, out.operands)))
        return {};

    out.did.branches = out.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    out.did.conditional = out.info.meta.category == ZYDIS_CATEGORY_COND_BR;
    out.did.missed = chases_a_pointer(out);
    out.did.flops = flops_of(out.info.mnemonic, out.operands[0]);
    for (int i = 0; i < out.info.operand_count && out.info.mnemonic != ZYDIS_MNEMONIC_NOP; ++i) {
        const ZydisDecodedOperand& operand = out.operands[i];
        if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.type == ZYDIS_MEMOP_TYPE_AGEN) continue;
        out.did.loads += (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
        out.did.stores += (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    }
    return out;
}
