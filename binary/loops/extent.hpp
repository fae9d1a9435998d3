// All the instructions of one run of a source loop. Beside its machine loops, they are the iterations that
// were peeled or unrolled, the tests that choose between its versions, and what leads up to a `break`.
#pragma once
#include "binary/loops/naming.hpp"

namespace perfregion::binary {

// The pieces of code that one loop of the source left in one iteration of a machine loop, or in none.
struct Family {
    LoopName name;
    std::optional<size_t> parent;  // that machine loop
    std::vector<NodeSet> members;  // its machine loops; or, if it was unrolled, each test of its condition
    bool is_unrolled = false;
    NodeSet siblings{};       // if it was unrolled: the machine loops of that name with that parent
    bool may_repeat = false;  // a loop of the source between it and the parent may have been unrolled
};

struct Extent {
    NodeSet nodes;
    NodeId header;
    bool is_doubtful = false;  // its runs cannot be told from those of the copy beside it
    bool has_twin = false;  // a copy just like it may come first, and the source shows no loop to repeat it
};

std::vector<Extent> extents_of(const FlowGraph& graph, const CodeMap& map, const Nest& nest,
                               const Family& family);

}  // namespace perfregion::binary
