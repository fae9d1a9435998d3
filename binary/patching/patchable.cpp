#include "binary/patching/patchable.hpp"

#include <fmt/format.h>

#include "binary/files/walk.hpp"
#include "binary/patching/forbidden.hpp"
#include "binary/patching/nameless.hpp"
#include "binary/patching/references.hpp"
#include "binary/patching/return_address.hpp"
#include "binary/patching/runtimes.hpp"

namespace perfregion::binary {
namespace {

constexpr const char* kJumpedInto = "there is a jump into its first bytes";
constexpr const char* kUndecodable = "some of its bytes are not instructions";

const char* why_never(const Object& object, const ReturnAddressCheck& check, const NamelessCheck& nameless,
                      const Candidate& candidate) {
    const Function& function = candidate.function;
    for (const Symbol& symbol : function.symbols) {
        if (const char* reason = forbidden_name(symbol.name(), candidate.hooks_return)) return reason;
    }
    if (function.is_ifunc) return nullptr;
    if (const char* problem = native::decoder_problem()) return problem;
    if (function.size == 0) return "its size is unknown";
    if (const char* reason = nameless.objection(function)) return reason;
    const auto rule = object.cfa_at(function.address);
    if (rule && (rule->dwarf_register != native::kStackPointer || rule->offset != native::kEntryFrameOffset))
        return "it is not entered by an ordinary call";
    return candidate.hooks_return ? check.objection(function) : nullptr;
}

const char* measure_displaced(const Object& object, const Function& function, uint8_t& displaced) {
    if (function.size < native::kPatchSize) return native::kTooShort;
    const char* reason = nullptr;
    const bool decoded = walk(object, body_of(function), [&](const Instruction& instruction, uint64_t) {
        displaced += instruction.size;
        const bool needs_more = displaced < native::kPatchSize;
        reason = instruction.immovable;
        if (needs_more && instruction.ends_flow())
            reason = "it is too short: it ends within the bytes that a jump takes";
        if (needs_more && instruction.is_call()) reason = "a call returns into its first bytes";
        return needs_more && reason == nullptr;
    });
    return decoded ? reason : kUndecodable;
}

// Takes the data for a switch's table, of addresses or of offsets from itself, for as long as it could be
// one.
template <class Item>
bool table_reaches(const Object& object, const Function& function, uint64_t table, Range first_bytes) {
    const Bytes bytes = object.bytes(table, UINT32_MAX);
    for (size_t at = 0; at + sizeof(Item) <= bytes.size(); at += sizeof(Item)) {
        const uint64_t target = load<Item>(bytes, at) + (sizeof(Item) == 4 ? table : 0);
        if (first_bytes.contains(target)) return true;
        if (!is_inside(function, target)) break;
    }
    return false;
}

const char* check_own_jumps(const Object& object, const Function& function, uint8_t displaced) {
    const Range covered{function.address + 1, displaced - 1U};
    const char* reason = nullptr;
    bool jumps_indirectly = false;
    bool has_label_there = false;
    const auto visit = [&](const Instruction& instruction, uint64_t) {
        if (instruction.has_target() && covered.contains(instruction.target)) reason = kJumpedInto;
        if (instruction.has_target() && !instruction.is_call() && instruction.target == function.address)
            reason = "there is a jump into its first bytes: a loop goes back to its entry";
        jumps_indirectly |= instruction.flow == Flow::indirect_jump;
        if (const uint64_t data = instruction.refers_to; data != 0 && native::kInstructionAlignment == 1) {
            has_label_there |= covered.contains(data) ||
                               table_reaches<int32_t>(object, function, data, covered) ||
                               table_reaches<uint64_t>(object, function, data, covered);
        }
        return reason == nullptr;
    };
    if (!walk(object, body_of(function), visit) || !walk(object, function.cold, visit)) return kUndecodable;
    if (jumps_indirectly && has_label_there) return kJumpedInto;
    const auto next = std::ranges::upper_bound(object.symbols(), function.address, {}, &Symbol::address);
    if (next != object.symbols().end() && covered.contains(next->address))
        return "another function begins within its first bytes";
    return reason;
}

// Through the GOT, a function's address becomes its thunk's. That must hold for everyone who asks.
bool may_use_got(const Object& object) {
    const auto& dynamic = object.dynamic();
    bool asks_for_addresses = false;
    dynamic.for_each_relocation([&](const Elf64_Rela& relocation) {
        asks_for_addresses |= dynamic.name_of(relocation).starts_with("dladdr");
    });
    return !object.is_program() && !asks_for_addresses;
}

}  // namespace

void judge(const Object& object, std::span<Candidate> candidates) {
    if (candidates.empty()) return;
    const char* forbidden = forbidden_object(object);
    const ReturnAddressCheck check(object);
    const RuntimeCheck runtimes(object);
    const NamelessCheck nameless(object);

    std::vector<Entry> entries;
    for (Candidate& candidate : candidates) {
        const Function& function = candidate.function;
        candidate = {function, candidate.hooks_return};
        const std::string_view runtime = candidate.hooks_return ? runtimes.runtime_of(function) : "";
        if (forbidden == nullptr && !runtime.empty()) {
            candidate.reason = fmt::format(
                "{} may look up its return address, which a hook replaces; --lap leaves that alone", runtime);
            continue;
        }
        if (const char* reason =
                forbidden != nullptr ? forbidden : why_never(object, check, nameless, candidate)) {
            candidate.reason = reason;
            continue;
        }
        if (function.is_ifunc) {
            candidate.method = Method::got;
            continue;
        }
        uint8_t displaced = 0;
        const char* reason = measure_displaced(object, function, displaced);
        if (reason == nullptr) reason = check_own_jumps(object, function, displaced);
        if (reason != nullptr) {
            candidate.reason = reason;
            displaced = 0;
        }
        entries.push_back(
            {body_of(function), displaced, static_cast<uint32_t>(&candidate - candidates.data())});
    }

    find_references(object, entries);
    const bool got_is_possible = may_use_got(object);
    for (const Entry& entry : entries) {
        Candidate& candidate = candidates[entry.candidate];
        if (entry.is_jumped_into) candidate.reason = kJumpedInto;
        if (candidate.reason.empty()) {
            candidate.method = Method::entry;
            candidate.displaced = entry.displaced;
        } else if (got_is_possible && !entry.has_address_taken && candidate.reason != kUndecodable &&
                   std::ranges::any_of(candidate.function.symbols, &Symbol::is_exported)) {
            candidate.method = Method::got;
            candidate.misses_inner_calls = entry.is_called_directly;
        }
    }
}

}  // namespace perfregion::binary
