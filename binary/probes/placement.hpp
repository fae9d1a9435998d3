// Finds room for the probes of some of a function's loops. This reads no file.
#pragma once
#include "binary/probes/layout.hpp"

namespace perfregion::binary {

struct Placement {
    std::vector<size_t> loops;  // that have room, in ascending order
    std::set<size_t> copied;
    std::map<size_t, uint64_t> without_room;  // the others, and near which address
    Demands demands;
    Moves moves;
    Layout layout;
};

struct Constraints {
    uint8_t hooked_bytes;  // at the entry, which are moved for a hook
    bool may_take_bytes_before;
};

// No iteration of a machine loop runs anything more, but for the probes of the loops within it.
Placement place_probes(const FunctionLoops& function, std::vector<size_t> loops, Constraints constraints);

}  // namespace perfregion::binary
