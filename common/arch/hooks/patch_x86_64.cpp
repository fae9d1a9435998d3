#include "common/arch/hooks/patch_x86_64.hpp"

#if defined(__x86_64__) && __has_include(<Zydis/Zydis.h>)
#include <Zydis/Zydis.h>
#include <dlfcn.h>
#if __has_include(<Zydis/Disassembler.h>)  // new in version 4
#define PERFREGION_HAS_ZYDIS
#endif
#endif

#include "common/base/text.hpp"

namespace perfregion::arch::x86_64 {
namespace {

// An instruction, and where the parts are that change when it moves.
struct Encoding : Instruction {
    uint8_t condition = 0;
    uint8_t modrm_at = 0;
    uint8_t displacement_at = 0;  // 0 unless it is relative to rip
};

#ifdef PERFREGION_HAS_ZYDIS

struct {
    ZydisDecoder decoder;
    decltype(&ZydisDecoderDecodeInstruction) instruction;
    decltype(&ZydisDecoderDecodeOperands) operands;
} zydis;

const char* load_decoder() {
    // Its structures change between minor versions.
    const Text<32> name("libZydis.so.", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), '.',
                        ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr)
        return "Zydis, which decodes its instructions, cannot be loaded: install libzydis4";
    const auto init = reinterpret_cast<decltype(&ZydisDecoderInit)>(dlsym(library, "ZydisDecoderInit"));
    zydis.instruction =
        reinterpret_cast<decltype(zydis.instruction)>(dlsym(library, "ZydisDecoderDecodeInstruction"));
    zydis.operands = reinterpret_cast<decltype(zydis.operands)>(dlsym(library, "ZydisDecoderDecodeOperands"));
    const bool works = init != nullptr && zydis.instruction != nullptr && zydis.operands != nullptr &&
                       ZYAN_SUCCESS(init(&zydis.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64));
    return works ? nullptr : "the installed Zydis has no x86-64 decoder: install libzydis4";
}

void describe_flow(const ZydisDecodedInstruction& raw, uint64_t end, Encoding& result) {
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
                      Encoding& result) {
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

Encoding decode(Bytes code, uint64_t address) {
    ZydisDecoderContext context;
    ZydisDecodedInstruction raw;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    Encoding result;
    if (decoder_problem() != nullptr ||
        !ZYAN_SUCCESS(zydis.instruction(&zydis.decoder, &context, code.data(), code.size(), &raw)))
        return result;
    const uint8_t count = (raw.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0 ? raw.operand_count_visible : 0;
    if (count != 0 && !ZYAN_SUCCESS(zydis.operands(&zydis.decoder, &context, &raw, operands, count)))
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

const char* load_decoder() {
    return "perfregion was built without Zydis 4: install libzydis-dev and build it again";
}
Encoding decode(Bytes, uint64_t) { return {}; }

#endif

constexpr uint16_t kPushIndirect = 0x35ff;
constexpr uint16_t kJumpIndirect = 0x25ff;
constexpr uint8_t kAbsoluteJumpSize = 14;

void emit_absolute_jump(Emitter& out, uint64_t target) { out.put(kJumpIndirect, int32_t{0}, target); }

// `modrm_change` turns an indirect call into a jump.
bool emit_moved(Emitter& out, Bytes code, const Encoding& encoding, uint8_t modrm_change = 0) {
    uint8_t moved[16] = {};
    __builtin_memcpy(moved, code.data(), encoding.size);
    moved[encoding.modrm_at] ^= modrm_change;
    const auto distance = static_cast<int64_t>(encoding.refers_to - (out.here() + encoding.size));
    if (encoding.displacement_at != 0) __builtin_memcpy(moved + encoding.displacement_at, &distance, 4);
    out.copy({moved, encoding.size});
    return encoding.displacement_at == 0 || fits_signed(distance, 32);
}

// The callee returns into the function itself, where the unwinder knows its way.
bool emit_call(Emitter& out, Bytes code, const Encoding& call, uint64_t return_address) {
    bool reaches = true;
    out.put(kPushIndirect, int32_t{call.flow == Flow::call ? kAbsoluteJumpSize : call.size});
    if (call.flow == Flow::call) {
        emit_absolute_jump(out, call.target);
    } else {
        reaches = emit_moved(out, code, call, (0x2 ^ 0x4) << 3);
    }
    out.put(return_address);
    return reaches;
}

}  // namespace

const char* decoder_problem() {
    static bool tried = false;
    static const char* problem = nullptr;
    if (!tried) problem = load_decoder();
    tried = true;
    return problem;
}

Instruction Decoder::next(Bytes code, uint64_t address) { return decode(code, address); }

bool emit_patch(Emitter& out, uint64_t thunk) {
    const auto distance = static_cast<int64_t>(thunk - (out.here() + kPatchSize));
    out.put(uint8_t{0xe9}, static_cast<int32_t>(distance));
    return fits_signed(distance, 32);
}

void emit_thunk(Emitter& out, uint64_t hook, uint64_t hook_entry) {
    out.put(kPushIndirect, int32_t{10}, kJumpIndirect, int32_t{12}, uint32_t{0xcccccccc}, hook, hook_entry);
}

bool emit_displaced(Emitter& out, Bytes code, uint64_t address) {
    bool reaches = true;
    while (!code.empty()) {
        const Encoding encoding = decode(code, address);
        if (encoding.size == 0) return false;
        address += encoding.size;
        if (encoding.is_call()) return emit_call(out, code, encoding, address) && reaches;
        // In place of the jump back, which calibration takes off.
        if (encoding.ends_flow()) out.put(uint8_t{0x90});
        if (encoding.flow == Flow::branch)
            out.put(static_cast<uint8_t>(0x70 | (encoding.condition ^ 1)), kAbsoluteJumpSize);
        if (encoding.has_target()) {
            emit_absolute_jump(out, encoding.target);
        } else {
            reaches &= emit_moved(out, code, encoding);
        }
        if (encoding.ends_flow()) return reaches;
        code = code.subspan(encoding.size);
    }
    emit_absolute_jump(out, address);
    return reaches;
}

}  // namespace perfregion::arch::x86_64
