#include "binary/flow/nest.hpp"

#include <map>

namespace perfregion::binary {
namespace {

class DepthFirstTree {
public:
    explicit DepthFirstTree(const FlowGraph& graph) : first_(graph.size(), kOutside), end_(graph.size(), 0) {
        if (graph.size() != 0) search(graph, graph.entry);
        for (NodeId id = 0; id < graph.size(); ++id) {
            if (first_[id] == kOutside && !graph[id].is_padding) search(graph, id);
        }
    }

    const std::vector<NodeId>& order() const { return order_; }
    bool is_under(NodeId id, NodeId ancestor) const {
        return id != kOutside && first_[id] >= first_[ancestor] && first_[id] < end_[ancestor];
    }

private:
    void search(const FlowGraph& graph, NodeId root) {
        struct Visit {
            NodeId id;
            size_t edges_done;
        };
        std::vector<Visit> path;
        const auto enter = [&](NodeId id) {
            first_[id] = static_cast<uint32_t>(order_.size());
            order_.push_back(id);
            path.push_back({id, 0});
        };
        for (enter(root); !path.empty();) {
            const NodeId id = path.back().id;
            if (path.back().edges_done == graph[id].out.size()) {
                end_[id] = static_cast<uint32_t>(order_.size());
                path.pop_back();
                continue;
            }
            const NodeId next = graph[id].out[path.back().edges_done++].to;
            if (next != kOutside && first_[next] == kOutside) enter(next);
        }
    }

    std::vector<NodeId> order_;
    std::vector<uint32_t> first_;  // for each node, its descendants' places in the order
    std::vector<uint32_t> end_;
};

class NestFinder {
public:
    NestFinder(const FlowGraph& graph, const LoopRank& rank_of)
        : graph_(graph), tree_(graph), rank_of_(rank_of) {
        nest_.innermost.resize(graph.size());
    }

    Nest find() {
        std::for_each(tree_.order().rbegin(), tree_.order().rend(),
                      [&](NodeId header) { add_loops_at(header); });
        return std::move(nest_);
    }

private:
    MachineLoop loop_closed_by(NodeId header, const std::vector<NodeId>& latches) const {
        NodeSet start(graph_.size());
        start.add(header);
        for (const NodeId latch : latches) start.add(latch);
        NodeSet nodes = reached(graph_, std::move(start), Direction::backward, [&](const Edge& edge) {
            return edge.to != header && tree_.is_under(edge.from, header);
        });
        NodeSet own = nodes.those([&](NodeId id) { return !nest_.innermost[id]; });
        return {header, std::move(nodes), std::move(own), std::nullopt};
    }

    void add(MachineLoop loop) {
        if (loop.own.size() == 0) return;
        const size_t index = nest_.loops.size();
        for (MachineLoop& inner : nest_.loops) {
            if (!inner.parent && loop.nodes.has(inner.header)) inner.parent = index;
        }
        for (const NodeId id : loop.own) nest_.innermost[id] = index;
        nest_.loops.push_back(std::move(loop));
    }

    void add_loops_at(NodeId header) {
        std::vector<NodeId> all;
        for (const Edge& edge : graph_[header].in) {
            if (tree_.is_under(edge.from, header)) all.push_back(edge.from);
        }
        if (all.empty()) return;
        std::map<uint64_t, std::vector<NodeId>> by_rank;
        for (const NodeId latch : all)
            by_rank[all.size() > 1 ? rank_of_(loop_closed_by(header, {latch})) : 0].push_back(latch);
        std::vector<NodeId> latches;
        for (const auto& [rank, more] : by_rank) {
            latches.insert(latches.end(), more.begin(), more.end());
            add(loop_closed_by(header, latches));
        }
    }

    const FlowGraph& graph_;
    const DepthFirstTree tree_;
    const LoopRank& rank_of_;
    Nest nest_;
};

}  // namespace

Nest find_nest(const FlowGraph& graph, const LoopRank& rank_of) { return NestFinder(graph, rank_of).find(); }

}  // namespace perfregion::binary
