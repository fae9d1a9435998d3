#include "binary/probes/layout.hpp"

namespace perfregion::binary {
namespace {

bool is_entered(const FlowGraph& graph, const Moves& moves, NodeId id) {
    if (moves.moved.at(id) != Moves::kInWindow) {
        return std::ranges::any_of(graph[id].in,
                                   [&](const Edge& edge) { return !moves.is_in_same_copy(edge.from, id); });
    }
    if (moves.absorbed.contains(id)) return false;
    const auto before = moves.moved.find(id - 1);
    return is_label(graph, id) || before == moves.moved.end() || before->second != Moves::kInWindow;
}

// Padding after a call is left alone, in case that returns after all.
uint64_t padding_after(const FlowGraph& graph, NodeId id) {
    uint64_t bytes = 0;
    if (graph[id].is_call()) return 0;
    for (; graph.has_adjacent_next(id) && graph[id + 1].is_padding; ++id) bytes += graph[id + 1].size;
    return bytes;
}

std::vector<Stretch> stretches_of(const FlowGraph& graph, const Moves& moves) {
    std::vector<Stretch> stretches;
    size_t owner = 0;  // of the bytes
    for (const auto& [id, copy] : moves.moved) {
        const bool has_entry = is_entered(graph, moves, id);
        const bool is_adjacent =
            !stretches.empty() &&
            graph[stretches[owner].first].address + stretches[owner].bytes == graph[id].address;
        const bool continues = is_adjacent && !has_entry && !moves.absorbed.contains(id) &&
                               stretches.back().last == id - 1 && moves.moved.at(id - 1) == copy;
        if (!continues) stretches.push_back({id, id, 0, has_entry});
        if (has_entry || !is_adjacent) owner = stretches.size() - 1;
        stretches.back().last = id;
        stretches[owner].bytes += graph[id].size + padding_after(graph, id);
    }
    return stretches;
}

class SpareBytes {
public:
    void add(uint64_t start, uint64_t end) {
        if (end >= start + kLongJumpBytes) ends_[start] = end;
    }

    // The lowest that a short jump which ends there can reach. Asked in ascending order, that serves the
    // most.
    std::optional<uint64_t> take(uint64_t from) {
        const uint64_t lowest = from + INT8_MIN;
        for (auto it = ends_.begin(); it != ends_.end() && it->first <= from + INT8_MAX;
             it = ends_.erase(it)) {
            const uint64_t start = std::max(it->first, lowest);
            const uint64_t end = it->second;
            if (start + kLongJumpBytes > end) continue;
            ends_.erase(it);
            add(start + kLongJumpBytes, end);
            return start;
        }
        return std::nullopt;
    }

private:
    std::map<uint64_t, uint64_t> ends_;  // by start
};

// What lies in reach of a short jump there, and follows no moved instruction.
void add_padding_near(const FlowGraph& graph, const Moves& moves, uint64_t from, SpareBytes& spare) {
    const auto first = std::ranges::lower_bound(graph.nodes, from + 2 * INT8_MIN, {}, &Node::end);
    for (auto id = static_cast<NodeId>(first - graph.nodes.begin());
         id < graph.size() && graph[id].end() <= from + INT8_MAX; ++id) {
        if (graph[id].is_padding || moves.moved.contains(id)) continue;
        spare.add(graph[id].end(), graph[id].end() + padding_after(graph, id));
    }
}

}  // namespace

bool Moves::is_in_same_copy(NodeId a, NodeId b) const {
    const auto first = moved.find(a);
    const auto second = moved.find(b);
    return first != moved.end() && second != moved.end() && first->second == second->second &&
           first->second != kInWindow;
}

bool is_label(const FlowGraph& graph, NodeId id) {
    const std::vector<Edge>& in = graph[id].in;
    return in.size() != 1 || in[0].way != Edge::next;
}

bool is_movable(const Node& node) { return node.immovable == nullptr && !node.is_padding; }

std::optional<Layout> lay_out(const FlowGraph& graph, const Moves& moves) {
    Layout layout{stretches_of(graph, moves), {}, {}};
    SpareBytes spare;
    if (moves.takes_bytes_before) spare.add(graph.spare_before, graph.spare_before + kLongJumpBytes);
    std::multimap<uint64_t, uint64_t*> short_jumps;  // by their ends
    for (const Stretch& stretch : layout.stretches) {
        const uint64_t start = graph[stretch.first].address;
        const bool is_hooks = moves.is_hooked && stretch.first == graph.entry;
        const uint64_t jump = !stretch.is_entered                           ? 0
                              : is_hooks || stretch.bytes >= kLongJumpBytes ? kLongJumpBytes
                                                                            : kShortJumpBytes;
        if (stretch.bytes < jump) return std::nullopt;
        if (jump == kShortJumpBytes)
            short_jumps.emplace(start + jump, &layout.hops_of_stretches[stretch.first]);
        spare.add(start + jump, start + stretch.bytes);
    }
    for (const NodeId id : moves.redirected) {
        if (!moves.moved.contains(id) && graph[id].effect.target_bytes == 1)
            short_jumps.emplace(graph[id].end(), &layout.hops_of_branches[id]);
    }
    for (const auto& [end, hop] : short_jumps) add_padding_near(graph, moves, end, spare);
    for (const auto& [end, hop] : short_jumps) {
        const std::optional<uint64_t> address = spare.take(end);
        if (!address) return std::nullopt;
        *hop = *address;
    }
    return layout;
}

}  // namespace perfregion::binary
