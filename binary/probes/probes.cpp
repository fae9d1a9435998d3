#include "binary/probes/probes.hpp"

namespace perfregion::binary {

void add_probes(Probes& probes, const Probes& more) {
    probes.insert(probes.end(), more.begin(), more.end());
    std::ranges::sort(probes, {}, [](const Probe& probe) {
        return std::pair(probe.begins, probe.begins ? probe.loop : ~probe.loop);
    });
    probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
}

Demands demands_of(const FunctionLoops& function, const std::vector<size_t>& chosen) {
    const FlowGraph& graph = function.graph;
    Demands demands;
    for (const size_t index : chosen) {
        const NodeSet& nodes = function.loops[index].nodes;
        for (const NodeId id : nodes) {
            for (const Edge& edge : graph[id].in) {
                if (!nodes.has(edge.from)) add_probes(demands.on_edges[edge], {{index, true}});
            }
            for (const Edge& edge : graph[id].out) {
                if (!nodes.has(edge.to)) add_probes(demands.on_edges[edge], {{index, false}});
            }
        }
        if (std::ranges::none_of(nodes, [&](NodeId id) { return graph[id].is_call(); })) continue;
        for (NodeId id = 0; id < graph.size(); ++id) {
            if (graph[id].follows_setjmp && !nodes.has(id))
                add_probes(demands.after_longjmp[id], {{index, false}});
        }
    }
    return demands;
}

}  // namespace perfregion::binary
