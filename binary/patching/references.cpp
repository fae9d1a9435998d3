// Decoding a whole object would take seconds. So every byte is taken for the start of a branch, and only
// those that would then reach an entry are decoded.
#include "binary/patching/references.hpp"

#include "binary/files/walk.hpp"

namespace perfregion::binary {
namespace {

constexpr uint64_t kMostDisplaced = native::kPatchSize + 14;
constexpr uint64_t kLongestGuess = 4096;

uint64_t address_of(const Entry& entry) { return entry.body.address; }

// Where an instruction begins, at or before `address`. Start-up code has neither sizes nor unwind rules.
uint64_t boundary_before(const Object& object, uint64_t address) {
    if (const auto function = object.function_at(address)) return function->address;
    const auto after = std::ranges::upper_bound(object.symbols(), address, {}, &Symbol::address);
    uint64_t boundary = after != object.symbols().begin() ? after[-1].address : 0;
    for (const Range& range : object.executable_ranges()) {
        if (range.contains(address)) boundary = std::max(boundary, range.address);
    }
    return address - boundary < kLongestGuess ? boundary : 0;
}

// In doubt, it is.
bool is_real_branch(const Object& object, uint64_t source, uint64_t target) {
    const uint64_t start = boundary_before(object, source);
    if (start == 0) return true;
    bool is_real = true;
    walk(object, {start, source - start + 16}, [&](const Instruction& instruction, uint64_t address) {
        if (address + instruction.size <= source) return true;
        is_real = instruction.has_target() && instruction.target == target;
        return false;
    });
    return is_real;
}

void note(const Object& object, std::span<Entry> entries, uint64_t source, Reference reference) {
    const uint64_t target = reference.address;
    auto entry = std::ranges::upper_bound(entries, target, {}, address_of);
    while (entry != entries.begin() && target - address_of(*--entry) < kMostDisplaced) {
        const uint64_t offset = target - address_of(*entry);
        if (offset == 0 && !reference.is_branch) entry->has_address_taken = true;
        // A function's own jumps were decoded already.
        if (!reference.is_branch || entry->body.contains(source)) continue;
        if (offset == 0) entry->is_called_directly = true;
        if (offset != 0 && offset < entry->displaced && !entry->is_jumped_into)
            entry->is_jumped_into = is_real_branch(object, source, target);
    }
}

template <Reference (*Guess)(Bytes, uint64_t), class Visit>
void for_each_guess(const Object& object, Range range, Visit visit) {
    // The last instruction is looked at with what follows it.
    const Bytes code = object.bytes(range.address, range.size + 8);
    const size_t size = std::min<size_t>(range.size, code.size());
    for (size_t at = 0; at < size; at += native::kInstructionAlignment)
        visit(range.address + at, Guess(code.subspan(at), range.address + at));
}

template <Reference (*Guess)(Bytes, uint64_t)>
void scan(const Object& object, Range range, std::span<Entry> entries) {
    const uint64_t first = address_of(entries.front());
    const Range wanted{first, address_of(entries.back()) + kMostDisplaced - first};
    for_each_guess<Guess>(object, range, [&](uint64_t source, Reference reference) {
        if (wanted.contains(reference.address)) note(object, entries, source, reference);
    });
}

}  // namespace

std::vector<Jump> jumps_into(const Object& object, Range code) {
    std::vector<Jump> jumps;
    const auto offer = [&](uint64_t source, uint64_t target) {
        if (code.contains(target) && !code.contains(source) && object.is_executable(source) &&
            target != code.address && is_real_branch(object, source, target))
            jumps.push_back({source, target});
    };
    for (const Jump& jump : object.far_jumps().into(code)) offer(jump.source, jump.target);
    for (const uint64_t from : {code.address - native::kShortReach, code.end()}) {
        for_each_guess<native::short_reference>(
            object, {from, native::kShortReach},
            [&](uint64_t source, Reference guess) { offer(source, guess.address); });
    }
    return jumps;
}

void find_references(const Object& object, std::span<Entry> entries) {
    if (entries.empty()) return;
    std::ranges::sort(entries, {}, address_of);
    for (const Range& range : object.executable_ranges()) {
        scan<native::far_reference>(object, range, entries);
        for (Entry& entry : entries) {
            const uint64_t address = address_of(entry);
            if (!range.contains(address)) continue;
            const uint64_t from = address - std::min<uint64_t>(native::kShortReach, address - range.address);
            const uint64_t to = std::min(range.end(), address + native::kShortReach + entry.displaced);
            scan<native::short_reference>(object, {from, to - from}, {&entry, 1});
        }
    }
    object.dynamic().for_each_relocation([&](const Elf64_Rela& relocation) {
        if (ELF64_R_TYPE(relocation.r_info) == native::kRelative)
            note(object, entries, relocation.r_offset, {static_cast<uint64_t>(relocation.r_addend), false});
    });
}

}  // namespace perfregion::binary
