#include "binary/patching/return_address.hpp"

#include "binary/files/walk.hpp"
#include "binary/patching/forbidden.hpp"
#include "common/arch/hooks/code.hpp"

namespace perfregion::binary {
namespace {

constexpr const char* kHandsOn =
    "it ends in a tail call of a function that uses its return address, such as dlsym";

void extend(std::vector<uint64_t>& chain, uint64_t entry) {
    constexpr size_t kLongest = 8;
    if (chain.size() < kLongest && std::ranges::find(chain, entry) == chain.end()) chain.push_back(entry);
}

bool needs_return_address(std::string_view name) {
    return forbidden_name(name, true) != nullptr && forbidden_name(name, false) == nullptr;
}

bool reads_return_address(const Object& object, const Instruction& instruction, uint64_t address,
                          bool stack_has_moved) {
    if (instruction.reads_link_register) return true;
    const bool by_frame_pointer = instruction.base_register == native::kFramePointer;
    if (!instruction.reads_stack || instruction.offset < 0 || (by_frame_pointer && instruction.offset != 8))
        return false;
    const auto rule = object.cfa_at(address);
    if (!rule || rule->is_indirect) return by_frame_pointer || (instruction.offset == 0 && !stack_has_moved);
    return rule->dwarf_register == instruction.base_register && instruction.offset == rule->offset - 8;
}

}  // namespace

ReturnAddressCheck::ReturnAddressCheck(const Object& object) : object_(object) {
    const auto& dynamic = object.dynamic();
    dynamic.for_each_relocation([&](const Elf64_Rela& relocation) {
        const uint32_t type = ELF64_R_TYPE(relocation.r_info);
        if ((type == arch::kJumpSlot || type == arch::kGlobalData) &&
            needs_return_address(dynamic.name_of(relocation)))
            watched_slots_.push_back(relocation.r_offset);
    });
}

bool ReturnAddressCheck::is_watched_slot(uint64_t address) const {
    return address != 0 && std::ranges::find(watched_slots_, address) != watched_slots_.end();
}

const char* ReturnAddressCheck::inspect(const Function& function, Chain& chain) const {
    bool reads = false;
    bool stack_has_moved = false;
    bool loads_watched = false;
    bool jumps_indirectly = false;
    bool jumps_to_watched = false;
    const auto visit = [&](const Instruction& instruction, uint64_t address) {
        reads = reads_return_address(object_, instruction, address, stack_has_moved);
        stack_has_moved |= instruction.moves_stack;
        loads_watched |= !instruction.is_call() && is_watched_slot(instruction.refers_to);
        jumps_indirectly |= instruction.flow == Flow::indirect_jump;
        if (instruction.has_target() && !instruction.is_call() && !is_inside(function, instruction.target)) {
            const uint64_t slot = slot_of_plt_entry(object_, instruction.target);
            jumps_to_watched |= is_watched_slot(slot);
            if (slot == 0) extend(chain, instruction.target);
        }
        return !reads;
    };
    walk(object_, body_of(function), visit);
    if (!reads) walk(object_, function.cold, visit);
    if (reads) return "it reads its return address";
    return jumps_to_watched || (loads_watched && jumps_indirectly) ? kHandsOn : nullptr;
}

const char* ReturnAddressCheck::objection(const Function& function) const {
    Chain chain{function.address};
    if (const char* reason = inspect(function, chain)) return reason;
    for (size_t i = 1; i < chain.size(); ++i) {
        const auto next = object_.function_at(chain[i]);
        if (!next) continue;
        const bool is_named = std::ranges::any_of(
            next->symbols, [](const Symbol& symbol) { return needs_return_address(symbol.name()); });
        if (is_named || inspect(*next, chain) != nullptr) return kHandsOn;
    }
    return nullptr;
}

}  // namespace perfregion::binary
