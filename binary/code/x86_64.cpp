#include "binary/code/x86_64.hpp"

#ifdef PERFREGION_HAS_ZYDIS
#include <Zydis/Zydis.h>
#endif

#include <algorithm>
#include <array>

namespace perfregion::binary::x86_64 {
namespace {

// An instruction, and where the parts are that change when it moves.
struct Decoded : Instruction {
    uint8_t condition = 0;
    uint8_t modrm_at = 0;
    uint8_t displacement_at = 0;  // 0 unless it is relative to rip
};

#ifdef PERFREGION_HAS_ZYDIS

constexpr const char* kDecoderProblem = nullptr;

const ZydisDecoder* zydis() {
    static const ZydisDecoder decoder = [] {
        ZydisDecoder made;
        ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
        return made;
    }();
    return &decoder;
}

void describe_flow(const ZydisDecodedInstruction& raw, uint64_t end, Decoded& result) {
    const bool is_direct = raw.raw.imm[0].is_relative != 0;
    if (is_direct) result.target = end + raw.raw.imm[0].value.s;
    if (raw.mnemonic == ZYDIS_MNEMONIC_CALL) {
        result.flow = is_direct ? Flow::call : Flow::indirect_call;
    } else if (raw.mnemonic == ZYDIS_MNEMONIC_JMP) {
        result.flow = is_direct ? Flow::jump : Flow::indirect_jump;
    } else if (is_direct) {
        result.flow = Flow::branch;
        result.condition = raw.opcode & 0x0f;
        if ((raw.opcode & 0xf0) != 0x70 && (raw.opcode & 0xf0) != 0x80)
            result.immovable = "it begins with loop, jrcxz or xbegin, which cannot be moved";
    } else if (raw.meta.category == ZYDIS_CATEGORY_RET) {
        result.flow = Flow::stop;
    } else if (raw.meta.category == ZYDIS_CATEGORY_INTERRUPT || raw.meta.category == ZYDIS_CATEGORY_SYSCALL ||
               raw.mnemonic == ZYDIS_MNEMONIC_UD2 || raw.mnemonic == ZYDIS_MNEMONIC_HLT) {
        result.immovable = "it begins with a breakpoint, a trap or a system call";
    }
    if (raw.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR) result.immovable = "it begins with a far branch";
}

void describe_operand(const ZydisDecodedInstruction& raw, const ZydisDecodedOperand& operand, uint64_t end,
                      Decoded& result) {
    const ZydisRegister base =
        operand.type == ZYDIS_OPERAND_TYPE_MEMORY ? operand.mem.base : operand.reg.value;
    if (result.flow == Flow::indirect_call && base == ZYDIS_REGISTER_RSP)
        result.immovable = "it begins with a call through the stack";
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && base == ZYDIS_REGISTER_RSP)
        result.moves_stack |= (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) return;

    if (base == ZYDIS_REGISTER_RIP) {
        result.refers_to = end + operand.mem.disp.value;
        result.displacement_at = raw.raw.disp.offset;
    } else if (base == ZYDIS_REGISTER_EIP) {
        result.immovable = "it begins with an address relative to eip";
    } else if (base == ZYDIS_REGISTER_NONE) {
        result.refers_to = operand.mem.disp.value;
    } else if ((base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RBP) &&
               operand.mem.index == ZYDIS_REGISTER_NONE) {
        // `lock or $0, (%rsp)` is a fence.
        result.reads_stack = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 &&
                             (raw.attributes & ZYDIS_ATTRIB_HAS_LOCK) == 0 &&
                             raw.mnemonic != ZYDIS_MNEMONIC_NOP;
        result.base_register = base == ZYDIS_REGISTER_RSP ? kStackPointer : kFramePointer;
        result.offset = operand.mem.disp.value;
    }
}

Decoded decode(Bytes code, uint64_t address) {
    ZydisDecoderContext context;
    ZydisDecodedInstruction raw;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    Decoded result;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(zydis(), &context, code.data(), code.size(), &raw)))
        return result;
    const uint8_t count = (raw.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0 ? raw.operand_count_visible : 0;
    if (count != 0 && !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(zydis(), &context, &raw, operands, count)))
        return result;
    result.size = raw.length;
    result.modrm_at = raw.raw.modrm.offset;
    describe_flow(raw, address + raw.length, result);
    for (uint8_t i = 0; i < count; ++i) describe_operand(raw, operands[i], address + raw.length, result);
    result.moves_stack |= raw.meta.category == ZYDIS_CATEGORY_PUSH;
    if (raw.mnemonic == ZYDIS_MNEMONIC_POP) {
        result.reads_stack = true;
        result.base_register = kStackPointer;
        result.offset = 0;
    }
    return result;
}

// DWARF's number of the general register that this one is a part of.
uint8_t number_of(ZydisRegister part) {
    constexpr uint8_t kByEncoding[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    const bool is_general = ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64;
    return is_general ? kByEncoding[ZydisRegisterGetId(whole)] : Effect::kNoRegister;
}

Effect::Operand operand_of(const ZydisDecodedOperand& operand, uint64_t end) {
    Effect::Operand result;
    result.bits = operand.size;
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
        result.kind = Effect::Operand::in_register;
        result.base = number_of(operand.reg.value);
    } else if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        result.kind = Effect::Operand::constant;
        result.number = operand.imm.value.s;
    } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
        result.kind = Effect::Operand::in_memory;
        result.base = number_of(operand.mem.base);
        result.index = number_of(operand.mem.index);
        result.scale = operand.mem.scale;
        result.number = operand.mem.disp.value;
        if (operand.mem.base == ZYDIS_REGISTER_RIP) result.number += static_cast<int64_t>(end);
    }
    return result;
}

Effect::Operation operation_of(ZydisMnemonic mnemonic) {
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOV: return Effect::move;
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE: return Effect::widen;
    case ZYDIS_MNEMONIC_LEA: return Effect::address_of;
    case ZYDIS_MNEMONIC_ADD: return Effect::add;
    case ZYDIS_MNEMONIC_SUB: return Effect::subtract;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC: return Effect::step_by_one;
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_XORPS:
    case ZYDIS_MNEMONIC_XORPD: return Effect::exclusive_or;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFQ: return Effect::push;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFQ: return Effect::pop;
    case ZYDIS_MNEMONIC_NOP: return Effect::nothing;
    case ZYDIS_MNEMONIC_INT3: return Effect::breakpoint;
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT: return Effect::trap;
    case ZYDIS_MNEMONIC_STD: return Effect::set_direction;
    default: return Effect::other;
    }
}

}  // namespace

Effect effect_of(Bytes code, uint64_t address) {
    ZydisDecodedInstruction raw;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    Effect effect;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(zydis(), code.data(), code.size(), &raw, operands)))
        return effect;
    effect.operation = operation_of(raw.mnemonic);
    effect.mnemonic = raw.mnemonic;
    if (effect.operation == Effect::nothing) return effect;
    const uint8_t named = effect.operation == Effect::widen ? raw.operand_count : raw.operand_count_visible;
    if (named > 0) effect.first = operand_of(operands[0], address + raw.length);
    if (named > 1) effect.second = operand_of(operands[1], address + raw.length);
    const ZydisInstructionCategory category = raw.meta.category;
    effect.computes_vector = named > 1 && operands[0].element_count > 1 &&
                             operands[named - 1].element_count > 1 && category != ZYDIS_CATEGORY_DATAXFER &&
                             category != ZYDIS_CATEGORY_LOGICAL && category != ZYDIS_CATEGORY_LOGICAL_FP &&
                             category != ZYDIS_CATEGORY_CONVERT;
    if (raw.raw.imm[0].is_relative != 0) effect.target_bytes = raw.raw.imm[0].size / 8;
    for (const ZydisDecodedOperand& operand : std::span(operands, raw.operand_count)) {
        effect.widest_bits = std::max(effect.widest_bits, operand.size);
        effect.accesses_memory |=
            operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.type != ZYDIS_MEMOP_TYPE_AGEN;
        if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0) continue;
        effect.stores |= operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base != ZYDIS_REGISTER_RSP;
        if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
        if (const uint8_t number = number_of(operand.reg.value); number != Effect::kNoRegister)
            effect.written |= 1U << number;
    }
    return effect;
}

namespace {

#else

constexpr const char* kDecoderProblem =
    "perfregion was built without hooks: `perfregion doctor` says how to get them";
Decoded decode(Bytes, uint64_t) { return {}; }

}  // namespace

Effect effect_of(Bytes, uint64_t) { return {}; }

namespace {

#endif

constexpr uint16_t kPushIndirect = 0x35ff;
constexpr uint16_t kJumpIndirect = 0x25ff;
constexpr uint8_t kAbsoluteJumpSize = 14;

constexpr uint64_t kFieldSize = sizeof(int32_t);
constexpr uint8_t kCallToJump = (0x2 ^ 0x4) << 3;

// `modrm_change` turns an indirect call into a jump.
void emit_moved(Code& out, Bytes code, const Decoded& decoded, uint8_t modrm_change = 0) {
    std::array<uint8_t, 16> moved{};
    std::copy_n(code.begin(), decoded.size, moved.begin());
    moved[decoded.modrm_at] ^= modrm_change;
    if (const uint8_t at = decoded.displacement_at; at != 0) {
        std::fill_n(moved.begin() + at, kFieldSize, 0);
        out.fix_up(plan::Encoding::relative32, decoded.refers_to - (decoded.size - at), at);
    }
    out.copy({moved.data(), decoded.size});
}

// The callee returns into the function itself, where the unwinder knows its way.
void emit_call(Code& out, Bytes code, const Decoded& call, uint64_t return_address) {
    out.put(kPushIndirect, int32_t{call.flow == Flow::call ? kAbsoluteJumpSize : call.size});
    if (call.flow == Flow::call) {
        emit_absolute_jump(out, call.target);
    } else {
        out.stand_in_for(return_address - call.size, call.size, false);
        emit_moved(out, code, call, kCallToJump);
    }
    out.put_address(return_address);
}

}  // namespace

const char* decoder_problem() { return kDecoderProblem; }

Instruction Decoder::next(Bytes code, uint64_t address) { return decode(code, address); }

void emit_absolute_jump(Code& out, uint64_t target, plan::Base base) {
    out.put(kJumpIndirect, int32_t{0});
    out.put_address(target, base);
}

void emit_relative_field(Code& out, uint64_t target, plan::Base base) {
    out.fix_up(plan::Encoding::relative32, target - kFieldSize, 0, base);
    out.put(int32_t{0});
}

void emit_jump(Code& out, uint64_t target, plan::Base base) {
    out.put(uint8_t{0xe9});
    emit_relative_field(out, target, base);
}

void emit_instruction(Code& out, Bytes code, uint64_t address, uint64_t target, plan::Base base) {
    const Decoded decoded = decode(code, address);
    if (decoded.flow == Flow::branch) {
        out.put(uint8_t{0x0f}, static_cast<uint8_t>(0x80 | decoded.condition));
        emit_relative_field(out, target, base);
    } else if (decoded.has_target()) {
        emit_jump(out, target, base);
    } else {
        emit_moved(out, code, decoded, decoded.is_call() ? kCallToJump : 0);
    }
}

Code entry_patch() {
    Code out;
    emit_jump(out, 0, plan::Base::thunk);
    return out;
}

Code displaced_code(Bytes code, uint64_t address) {
    Code out;
    for (Decoded decoded; (decoded = decode(code, address)).size != 0; code = code.subspan(decoded.size)) {
        const uint64_t original = address;
        address += decoded.size;
        out.stand_in_for(original, decoded.size, decoded.flow != Flow::next, decoded.flow == Flow::branch);
        if (decoded.is_call()) {
            emit_call(out, code, decoded, address);
            return out;
        }
        // In place of the jump back, which calibration takes off.
        if (decoded.ends_flow()) out.put(uint8_t{0x90});
        if (decoded.flow == Flow::branch)
            out.put(static_cast<uint8_t>(0x70 | (decoded.condition ^ 1)), kAbsoluteJumpSize);
        if (decoded.has_target()) {
            emit_absolute_jump(out, decoded.target);
        } else {
            if (decoded.ends_flow()) out.stand_in_for(original, decoded.size, false);
            emit_moved(out, code, decoded);
        }
        if (decoded.ends_flow()) return out;
    }
    emit_absolute_jump(out, address);
    return out;
}

}  // namespace perfregion::binary::x86_64
