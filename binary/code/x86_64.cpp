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

#else

constexpr const char* kDecoderProblem =
    "perfregion was built without Zydis 4: install libzydis-dev and build it again";
Decoded decode(Bytes, uint64_t) { return {}; }

#endif

constexpr uint16_t kPushIndirect = 0x35ff;
constexpr uint16_t kJumpIndirect = 0x25ff;
constexpr uint8_t kAbsoluteJumpSize = 14;

constexpr uint64_t kFieldSize = sizeof(int32_t);

void emit_absolute_jump(Code& out, uint64_t target) {
    out.put(kJumpIndirect, int32_t{0});
    out.put_address(target);
}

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
        emit_moved(out, code, call, (0x2 ^ 0x4) << 3);
    }
    out.put_address(return_address);
}

}  // namespace

const char* decoder_problem() { return kDecoderProblem; }

Instruction Decoder::next(Bytes code, uint64_t address) { return decode(code, address); }

Code entry_patch() {
    Code out;
    out.put(uint8_t{0xe9});
    out.fix_up(plan::Encoding::relative32, -kFieldSize, 0, plan::Base::thunk);
    out.put(int32_t{0});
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
