#include "binary/patching/nameless.hpp"

#include <algorithm>

#include "binary/files/walk.hpp"
#include "binary/patching/forbidden.hpp"

namespace perfregion::binary {

bool NamelessCheck::is_in_linkage_table(uint64_t address) const {
    return std::ranges::any_of(object_.file().sections(), [&](const Section& section) {
        const bool is_table = section.name.starts_with(".plt") || section.name == ".iplt";
        return is_table && Range{section.header.sh_addr, section.header.sh_size}.contains(address);
    });
}

// As a cold part does to go on in its function.
bool NamelessCheck::jumps_into_another(const Function& function) const {
    bool does = false;
    walk(object_, body_of(function), [&](const Instruction& instruction, uint64_t) {
        const uint64_t target = instruction.target;
        if (instruction.flow != Flow::jump || is_inside(function, target) || is_in_linkage_table(target))
            return true;
        const std::optional<Function> other = object_.function_at(target);
        // A function may jump into the middle of its own cold part too, but linkers put that before it.
        does = other && other->address != target && target > function.address;
        return !does;
    });
    return does;
}

bool NamelessCheck::is_branched_to(const Function& function) const {
    return std::ranges::any_of(object_.far_jumps().into({function.address, 1}), [&](const Jump& branch) {
        constexpr uint64_t kLongestInstruction = 15;
        if (is_inside(function, branch.source)) return false;
        const Bytes bytes = object_.bytes(branch.source, kLongestInstruction);
        return native::Decoder().next(bytes, branch.source).flow == Flow::branch;
    });
}

const char* NamelessCheck::objection(const Function& function) const {
    if (!function.symbols.empty()) return nullptr;
    if (function.address == object_.file().header().e_entry) return kEntryPoint;
    if (is_in_linkage_table(function.address)) return "it is the linker's table of jumps to other files";
    // A cold part may rely on flags and on the red zone, which a hook does not keep.
    if (object_.symbol_around(function.address) != nullptr || jumps_into_another(function) ||
        is_branched_to(function))
        return "it seems to be the cold part of another function, which jumps to it";
    return nullptr;
}

}  // namespace perfregion::binary
