#include "preload/support/filter_verdict.hpp"

#include <elf.h>
#include <linux/audit.h>
#include <linux/seccomp.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

extern "C"
    [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;  // the linker's name for our own header

namespace perfregion {
namespace {

// The accumulator before an instruction. The other registers are never known.
struct Value {
    enum State : uint8_t { unreached, known, unknown } state;
    uint32_t number;
};
constexpr Value kUnknown{Value::unknown, 0};

Value loaded_by(const sock_filter& instruction, long call) {
    if (BPF_MODE(instruction.code) == BPF_IMM) return {Value::known, instruction.k};
    if (BPF_MODE(instruction.code) != BPF_ABS) return kUnknown;
    if (instruction.k == offsetof(seccomp_data, nr)) return {Value::known, static_cast<uint32_t>(call)};
    if (instruction.k == offsetof(seccomp_data, arch))
        return {Value::known, __ehdr_start.e_machine | __AUDIT_ARCH_64BIT | __AUDIT_ARCH_LE};
    return kUnknown;
}

Value computed_by(const sock_filter& instruction, Value value) {
    if (BPF_SRC(instruction.code) != BPF_K) return kUnknown;
    switch (BPF_OP(instruction.code)) {
    case BPF_AND: return {value.state, value.number & instruction.k};
    case BPF_OR: return {value.state, value.number | instruction.k};
    case BPF_ADD: return {value.state, value.number + instruction.k};
    case BPF_SUB: return {value.state, value.number - instruction.k};
    default: return kUnknown;
    }
}

bool may_go(bool taken, const sock_filter& jump, Value value) {
    if (value.state != Value::known || BPF_SRC(jump.code) != BPF_K) return true;
    switch (BPF_OP(jump.code)) {
    case BPF_JEQ: return taken == (value.number == jump.k);
    case BPF_JGT: return taken == (value.number > jump.k);
    case BPF_JGE: return taken == (value.number >= jump.k);
    case BPF_JSET: return taken == ((value.number & jump.k) != 0);
    default: return true;
    }
}

}  // namespace

// Jumps only go forward, so one pass follows every path.
bool is_worth_calling(std::span<const sock_filter> program, long call) {
    static Value values[BPF_MAXINSNS];
    if (program.size() > std::size(values)) return false;
    std::fill_n(values, program.size(), Value{});
    values[0] = {Value::known, 0};
    bool may_be_allowed = false;
    for (size_t at = 0; at < program.size(); ++at) {
        const Value value = values[at];
        if (value.state == Value::unreached) continue;
        const auto go_on = [&](size_t skipped, Value with) {
            if (at + 1 + skipped >= program.size()) return;  // the kernel refuses such a filter
            Value& there = values[at + 1 + skipped];
            const bool agrees = there.state == with.state && there.number == with.number;
            there = there.state == Value::unreached || agrees ? with : kUnknown;
        };
        const sock_filter& instruction = program[at];
        switch (BPF_CLASS(instruction.code)) {
        case BPF_LD: go_on(0, loaded_by(instruction, call)); break;
        case BPF_ALU: go_on(0, computed_by(instruction, value)); break;
        case BPF_MISC: go_on(0, BPF_MISCOP(instruction.code) == BPF_TXA ? kUnknown : value); break;
        case BPF_JMP:
            if (BPF_OP(instruction.code) == BPF_JA) {
                go_on(instruction.k, value);
                break;
            }
            if (may_go(true, instruction, value)) go_on(instruction.jt, value);
            if (may_go(false, instruction, value)) go_on(instruction.jf, value);
            break;
        case BPF_RET: {
            if (BPF_RVAL(instruction.code) != BPF_K) return false;
            const uint32_t action = instruction.k & SECCOMP_RET_ACTION_FULL;
            const bool allows = action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
            // An error number of 0 would pass for success.
            const bool fails = action == SECCOMP_RET_ERRNO && (instruction.k & SECCOMP_RET_DATA) != 0;
            if (!allows && !fails) return false;
            may_be_allowed = may_be_allowed || allows;
            break;
        }
        default: go_on(0, value);
        }
    }
    return may_be_allowed;
}

}  // namespace perfregion
