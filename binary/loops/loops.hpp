// The loops of one function. This reads no file: it has all from the graph and the map.
#pragma once
#include "binary/loops/naming.hpp"

namespace perfregion::binary {

// One copy of a loop of the source. Each way into its nodes begins a run, and each way out ends one.
struct Loop {
    LoopName name;
    NodeId header;  // of one of its machine loops, if it has any
    NodeSet nodes;  // those of two loops are apart, or one's include the other's, unless one has an obstacle
    std::optional<size_t> parent;
    // As clauses, or empty: why it cannot be probed, and why its runs are not those of the source's loop.
    std::string obstacle{};
    std::string doubt{};
};

struct FunctionLoops {
    FlowGraph graph;
    CodeMap map;
    Nest nest;
    std::vector<Loop> loops;  // outer ones first
};

FunctionLoops find_loops(FlowGraph graph, CodeMap map);

}  // namespace perfregion::binary
