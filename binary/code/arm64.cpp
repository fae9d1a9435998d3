#include "binary/code/arm64.hpp"

namespace perfregion::binary::arm64 {
namespace {

constexpr uint32_t kNop = 0xd503201f;
constexpr uint32_t kXpaclri = 0xd50320ff;
constexpr uint32_t kLink = 30;
constexpr uint32_t kScratch = 17;  // a thunk has used it already

constexpr uint32_t field(uint32_t word, unsigned from, unsigned bits) {
    return word >> from & ((1U << bits) - 1);
}
constexpr int64_t signed_field(uint32_t word, unsigned from, unsigned bits) {
    return static_cast<int32_t>(word << (32 - from - bits)) >> (32 - bits);
}
constexpr uint32_t rd(uint32_t word) { return field(word, 0, 5); }
constexpr uint32_t rn(uint32_t word) { return field(word, 5, 5); }

constexpr bool is_b_or_bl(uint32_t word) { return (word & 0x7c000000) == 0x14000000; }
constexpr bool is_adr_or_adrp(uint32_t word) { return (word & 0x1f000000) == 0x10000000; }
constexpr bool is_literal_load(uint32_t word) { return (word & 0x3b000000) == 0x18000000; }
constexpr bool is_add_immediate(uint32_t word) { return (word & 0xffc00000) == 0x91000000; }

// The width of the offset in b.cond, cbz, tbz and their opposites; 0 for anything else.
constexpr unsigned branch_bits(uint32_t word) {
    if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) return 19;
    return (word & 0x7e000000) == 0x36000000 ? 14 : 0;
}

uint64_t adr_result(uint32_t word, uint64_t address) {
    const int64_t offset = signed_field(word, 5, 19) * 4 + field(word, 29, 2);
    return word >> 31 != 0 ? (address & ~uint64_t{0xfff}) + offset * 4096 : address + offset;
}

// Other than to save it on the stack, or to return.
bool reads_link(uint32_t word) {
    const bool is_register_operation = (word & 0x0e000000) == 0x0a000000;
    const bool is_immediate_operation = (word & 0x1c000000) == 0x10000000 && !is_adr_or_adrp(word) &&
                                        (word & 0x1f800000) != 0x12800000;  // movz and its kin
    const bool is_store = (word & 0x0e400000) == 0x08000000 && !is_literal_load(word);
    const bool is_pair = (word & 0x38000000) == 0x28000000;
    const bool has_second_register = is_register_operation && (word & 0x5fe00000) != 0x5ac00000 &&
                                     (word & 0x1fe00800) != 0x1a400800;  // one source; ccmp with a number
    if (is_store)
        return rn(word) != kStackPointer && (rd(word) == kLink || (is_pair && field(word, 10, 5) == kLink));
    return ((is_register_operation || is_immediate_operation) && rn(word) == kLink) ||
           (has_second_register && field(word, 16, 5) == kLink);
}

bool writes_link(uint32_t word) {
    const bool is_operation = (word & 0x0e000000) == 0x0a000000 || (word & 0x1c000000) == 0x10000000;
    const bool is_load =
        (word & 0x0e000000) == 0x08000000 && (word & 0x00c00000) != 0 && rn(word) != kStackPointer;
    return (is_operation || is_load) && rd(word) == kLink;
}

Instruction decode(uint32_t word, uint64_t address) {
    Instruction result;
    result.size = 4;
    if (is_b_or_bl(word)) {
        result.flow = word >> 31 != 0 ? Flow::call : Flow::jump;
        result.target = address + signed_field(word, 0, 26) * 4;
    } else if (branch_bits(word) != 0) {
        result.flow = Flow::branch;
        result.target = address + signed_field(word, 5, branch_bits(word)) * 4;
    } else if ((word & 0xfe000000) == 0xd6000000) {
        const uint32_t operation = field(word, 21, 3);
        result.flow = operation == 0   ? Flow::indirect_jump
                      : operation == 1 ? Flow::indirect_call
                                       : Flow::stop;
        if (operation == 1) result.immovable = "it begins with a call through a register";
    } else if (is_adr_or_adrp(word)) {
        result.refers_to = adr_result(word, address);
    } else if (is_literal_load(word)) {
        result.refers_to = address + signed_field(word, 5, 19) * 4;
    } else if ((word & 0xff000000) == 0xd4000000 || word >> 16 == 0) {
        result.immovable = "it begins with a breakpoint, a trap or a system call";
    } else if ((word & 0x7e000000) == 0x74000000 || (word & 0x3f800000) == 0x08000000) {
        result.immovable =
            "it begins with an exclusive access or a compare-and-branch, which cannot be moved";
    }
    return result;
}

constexpr uint32_t load_literal(uint32_t reg, uint32_t bytes_ahead) {
    return 0x58000000 | bytes_ahead / 4 << 5 | reg;
}

void emit_b(Code& out, uint64_t target) {
    out.fix_up(plan::Encoding::branch26, target);
    out.put(uint32_t{0x14000000});
}

// The same load, from the address in `base`.
uint32_t load_through(uint32_t word, uint32_t base) {
    constexpr uint32_t kLoads[2][4] = {{0xb9400000, 0xf9400000, 0xb9800000, 0xf9800000},  // w, x, sw, prfm
                                       {0xbd400000, 0xfd400000, 0x3dc00000, 0}};          // s, d, q
    return kLoads[field(word, 26, 1)][word >> 30] | base << 5 | rd(word);
}

}  // namespace

Instruction Decoder::next(Bytes code, uint64_t address) {
    if (code.size() < 4) return {};
    const auto word = load<uint32_t>(code);
    Instruction result = decode(word, address);
    if (is_adr_or_adrp(word)) pages_[rd(word)] = result.refers_to;
    if ((word & 0xffc00000) == 0xf9400000 && pages_[rn(word)] != 0)
        result.refers_to = pages_[rn(word)] + uint64_t{field(word, 10, 12)} * 8;
    // Compilers strip the signature from every return address that they hand to the program.
    result.reads_link_register = word == kXpaclri || (!link_register_reused_ && reads_link(word));
    link_register_reused_ |= result.is_call() || writes_link(word);
    return result;
}

Reference far_reference(Bytes code, uint64_t address) {
    if (code.size() < 8) return {};
    const auto word = load<uint32_t>(code);
    const auto next = load<uint32_t>(code, 4);
    if (is_b_or_bl(word)) return {decode(word, address).target, true};
    if (!is_adr_or_adrp(word)) return {};
    if (word >> 31 == 0) return {adr_result(word, address), false};
    if (!is_add_immediate(next) || rn(next) != rd(word)) return {};
    return {adr_result(word, address) + field(next, 10, 12), false};
}

Code entry_patch() {
    Code out;
    emit_b(out, 0);
    out.fixups.back().base = plan::Base::thunk;
    return out;
}

Code displaced_code(Bytes code, uint64_t address) {
    Code out;
    const auto word = load<uint32_t>(code);
    const Instruction instruction = decode(word, address);
    const uint64_t rest = address + 4;
    out.stand_in_for(address, 4, instruction.flow != Flow::next);
    // In place of the jump back, which calibration takes off.
    if (instruction.ends_flow()) out.put(kNop);
    if (instruction.flow == Flow::jump) {
        emit_b(out, instruction.target);
    } else if (instruction.flow == Flow::branch) {
        out.put((word & ~(((1U << branch_bits(word)) - 1) << 5)) | 2 << 5);
        emit_b(out, rest);
        emit_b(out, instruction.target);
    } else if (instruction.flow == Flow::call) {
        out.put(load_literal(kLink, 8));
        emit_b(out, instruction.target);
        out.put_address(rest);
    } else if (is_adr_or_adrp(word)) {
        out.put(load_literal(rd(word), 8));
        emit_b(out, rest);
        out.put_address(instruction.refers_to);
    } else if (is_literal_load(word)) {
        out.put(load_literal(kScratch, 12));
        out.stand_in_for(address, 4, false);
        out.put(load_through(word, kScratch));
        emit_b(out, rest);
        out.put_address(instruction.refers_to);
    } else {
        if (instruction.ends_flow()) out.stand_in_for(address, 4, false);
        out.put(word);
        emit_b(out, rest);
    }
    return out;
}

}  // namespace perfregion::binary::arm64
