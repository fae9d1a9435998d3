// Which of a function's instructions give way to jumps, and where those jumps go.
//
// A *window* is a run of moved instructions that is entered only at its start, where a jump takes their
// place. A *copy* is a whole loop that is moved. A *hop* is a long jump in spare bytes, for a short one to
// reach.
#pragma once
#include <set>

#include "binary/probes/probes.hpp"

namespace perfregion::binary {

inline constexpr uint64_t kShortJumpBytes = 2;
inline constexpr uint64_t kLongJumpBytes = 5;

struct Moves {
    static constexpr size_t kInWindow = SIZE_MAX;

    std::map<NodeId, size_t> moved;  // to the copy of which loop, or kInWindow
    std::set<NodeId> redirected;     // branches that stay, and lead to their edge's probes
    std::set<NodeId> absorbed;  // moved labels that no jump replaces: each way to them is moved or redirected
    std::set<Edge> served_at_target;  // their probes are among these:
    std::map<NodeId, Probes>
        on_arrival;                   // which run however that moved node is reached, but from its own copy
    bool takes_bytes_before = false;  // FlowGraph::spare_before
    bool is_hooked = false;           // the jump at the entry is the hook's

    bool is_in_same_copy(NodeId a, NodeId b) const;
};

// Moved instructions that one jump leads to.
struct Stretch {
    NodeId first;
    NodeId last;
    uint64_t bytes;   // with the padding after it, and the absorbed stretches
    bool is_entered;  // false if only new code leads to it
};

struct Layout {
    std::vector<Stretch> stretches;
    std::map<NodeId, uint64_t> hops_of_stretches;  // by first node
    std::map<NodeId, uint64_t> hops_of_branches;
};

// None if a jump does not fit.
std::optional<Layout> lay_out(const FlowGraph& graph, const Moves& moves);

// Whether control may reach it other than from the instruction before.
bool is_label(const FlowGraph& graph, NodeId id);
bool is_movable(const Node& node);

}  // namespace perfregion::binary
