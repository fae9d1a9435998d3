// A function's control-flow graph. Its nodes are instructions, since a loop may begin or end within a block.
#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "binary/code/effect.hpp"
#include "binary/code/instruction.hpp"

namespace perfregion::binary {

// An index into FlowGraph::nodes.
using NodeId = uint32_t;
// The function's callers, and wherever else control may come from or go to.
inline constexpr NodeId kOutside = UINT32_MAX;

struct Edge {
    enum Way : uint8_t {
        next,      // to the following instruction
        taken,     // by a branch or a direct jump
        returned,  // from a call
        hidden,    // by a jump table, an exception or from outside: only its target can be patched
    };
    NodeId from;
    NodeId to;
    Way way;

    auto operator<=>(const Edge&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Node : Instruction {
    uint64_t address = 0;
    Effect effect;
    std::vector<Edge> in;
    std::vector<Edge> out;
    bool is_padding = false;      // it never runs
    bool never_returns = false;   // of a call
    bool follows_setjmp = false;  // so that longjmp may arrive here from any call

    uint64_t end() const { return address + size; }
    bool decides() const { return flow == Flow::branch || flow == Flow::indirect_jump; }
};

struct FlowGraph {
    std::vector<Node> nodes;  // by address, with the padding after the function's end
    NodeId entry = 0;
    // Where the last five bytes of the padding before the function begin, or 0. The function before may want
    // them too.
    uint64_t spare_before = 0;
    // Why the graph may lack edges, as a clause; or empty.
    std::string doubt;

    const Node& operator[](NodeId id) const { return nodes[id]; }
    NodeId size() const { return static_cast<NodeId>(nodes.size()); }

    // The instruction that holds this byte.
    std::optional<NodeId> node_holding(uint64_t address) const {
        const auto after = std::ranges::upper_bound(nodes, address, {}, &Node::address);
        if (after == nodes.begin() || address >= after[-1].end()) return std::nullopt;
        return static_cast<NodeId>(after - nodes.begin() - 1);
    }
    std::optional<NodeId> node_at(uint64_t address) const {
        const std::optional<NodeId> id = node_holding(address);
        return id && nodes[*id].address == address ? id : std::nullopt;
    }
    bool has_adjacent_next(NodeId id) const {
        return id + 1 < size() && nodes[id + 1].address == nodes[id].end();
    }

    // False if it was there already.
    bool connect(Edge edge) {
        std::vector<Edge>& known = edge.to != kOutside ? nodes[edge.to].in : nodes[edge.from].out;
        if (std::ranges::find(known, edge) != known.end()) return false;
        if (edge.from != kOutside) nodes[edge.from].out.push_back(edge);
        if (edge.to != kOutside) nodes[edge.to].in.push_back(edge);
        return true;
    }
};

// Some of a graph's nodes. It never has kOutside.
class NodeSet {
public:
    explicit NodeSet(NodeId graph_size = 0) : has_(graph_size) {}

    bool has(NodeId id) const { return id < has_.size() && has_[id]; }
    // False if it was there already.
    bool add(NodeId id) {
        if (has_[id]) return false;
        has_[id] = true;
        members_.push_back(id);
        return true;
    }
    void add(const NodeSet& others) {
        for (const NodeId id : others) add(id);
    }
    bool includes(const NodeSet& others) const {
        return std::ranges::all_of(others, [&](NodeId id) { return has(id); });
    }
    bool overlaps(const NodeSet& others) const {
        return std::ranges::any_of(others, [&](NodeId id) { return has(id); });
    }
    template <class Test>
    NodeSet those(Test test) const {
        NodeSet kept(static_cast<NodeId>(has_.size()));
        for (const NodeId id : members_) {
            if (test(id)) kept.add(id);
        }
        return kept;
    }

    // In the order in which they were added. By index, it can be walked while it grows.
    size_t size() const { return members_.size(); }
    NodeId operator[](size_t index) const { return members_[index]; }
    std::vector<NodeId>::const_iterator begin() const { return members_.begin(); }
    std::vector<NodeId>::const_iterator end() const { return members_.end(); }

private:
    std::vector<bool> has_;
    std::vector<NodeId> members_;
};

enum class Direction : uint8_t { forward, backward };

// `nodes`, and all that they lead to, or come from, by the edges that `may_follow` accepts.
template <class Test>
NodeSet reached(const FlowGraph& graph, NodeSet nodes, Direction direction, Test may_follow) {
    const bool is_forward = direction == Direction::forward;
    for (size_t i = 0; i < nodes.size(); ++i) {
        for (const Edge& edge : is_forward ? graph[nodes[i]].out : graph[nodes[i]].in) {
            const NodeId other = is_forward ? edge.to : edge.from;
            if (other != kOutside && may_follow(edge)) nodes.add(other);
        }
    }
    return nodes;
}

}  // namespace perfregion::binary
