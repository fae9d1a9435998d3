// The machine loops of a graph, and how they nest.
#pragma once
#include <functional>

#include "binary/flow/graph.hpp"

namespace perfregion::binary {

// A natural loop: what reaches a back edge to its header without passing the header. A cycle with several
// entries has no node that dominates it, and takes the one that a depth-first search meets first.
struct MachineLoop {
    NodeId header;
    NodeSet nodes;  // the header first; with those of the loops in it
    NodeSet own;    // without them
    std::optional<size_t> parent;
};

struct Nest {
    std::vector<MachineLoop> loops;                // inner ones first
    std::vector<std::optional<size_t>> innermost;  // for each node
};

// Loops of the source that nest may share a header. So this is asked how far out, in any unit, the loop is
// that each of a header's back edges closes. Those with one answer close one loop.
using LoopRank = std::function<uint64_t(const MachineLoop&)>;

Nest find_nest(const FlowGraph& graph, const LoopRank& rank_of);

}  // namespace perfregion::binary
