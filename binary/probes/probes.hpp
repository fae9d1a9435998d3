// What must happen on each edge of a function's graph, for some of its loops to be measured.
#pragma once
#include <map>

#include "binary/loops/loops.hpp"

namespace perfregion::binary {

// An end does nothing unless its loop is open in this frame, so other ways may share it. A begin may not.
struct Probe {
    size_t loop;  // among the function's
    bool begins;

    bool operator==(const Probe&) const = default;
};
// Ends from the inside out, then begins from the outside in.
using Probes = std::vector<Probe>;

struct Demands {
    std::map<Edge, Probes> on_edges;
    std::map<NodeId, Probes> after_longjmp;  // only ends
};

// `chosen` are in ascending order.
Demands demands_of(const FunctionLoops& function, const std::vector<size_t>& chosen);

// Puts them in order, and leaves one of each.
void add_probes(Probes& probes, const Probes& more);

}  // namespace perfregion::binary
