#include "binary/loops/doubts.hpp"

namespace perfregion::binary {
namespace {

class DoubtFinder {
public:
    DoubtFinder(const FunctionLoops& function, size_t index)
        : function_(function), graph_(function.graph), loop_(function.loops[index]) {}

    // A loop with no bound cannot be unrolled. So if the one around has no code of its own to go round, some
    // of this one's cycles may be its iterations.
    bool holds_outer_loop() const {
        const LoopName& name = loop_.name;
        const LoopStatement* around = nullptr;
        if (name.statement == nullptr || name.statement->is_openmp) return false;
        for (const LoopStatement& statement : name.file->statements->loops) {
            if (&statement == name.statement) break;
            if (statement.lines.has(name.line) && !statement.is_goto) around = &statement;
        }
        const auto is_of_it = [&](const Loop& other) {
            return other.name.statement == around && encloses(other, loop_);
        };
        if (around == nullptr || around->has_bound || std::ranges::any_of(function_.loops, is_of_it))
            return false;
        return std::ranges::any_of(machine_loops_of(loop_), [&](const MachineLoop* cycle) {
            const auto is_outers = [&](NodeId id) {
                return is_on_lines(function_.map, name, id, around->lines) &&
                       !is_on_lines(function_.map, name, id, name.statement->lines);
            };
            const auto is_back_edge = [&](const Edge& edge) { return cycle->nodes.has(edge.from); };
            return std::ranges::any_of(cycle->nodes, is_outers) ||
                   std::ranges::count_if(graph_[cycle->header].in, is_back_edge) > 1;
        });
    }

    // The outer loop of the source has become the inner cycle.
    bool is_inside_out() const {
        const auto lies_within = [](const LoopName& inner, const LoopName& outer) {
            return inner.statement != nullptr && outer.statement != nullptr && inner.scope == outer.scope &&
                   inner.line > outer.line && outer.statement->lines.has(inner.line);
        };
        return std::ranges::any_of(function_.loops, [&](const Loop& other) {
            return (encloses(other, loop_) && lies_within(other.name, loop_.name)) ||
                   (encloses(loop_, other) && lies_within(loop_.name, other.name));
        });
    }

    // It has vector arithmetic and no remainder, and the loop around it stores whole vectors: so each lane is
    // an iteration of that one.
    bool is_in_vectorised_loop() const {
        const std::vector<const MachineLoop*> cycles = machine_loops_of(loop_);
        if (cycles.size() != 1 || !cycles[0]->parent) return false;
        const MachineLoop& cycle = *cycles[0];
        const NodeSet after = reached(graph_, cycle.nodes, Direction::forward,
                                      [&](const Edge& edge) { return loop_.nodes.has(edge.to); });
        const auto tests_for_remainder = [&](NodeId id) {
            return graph_[id].decides() && !cycle.nodes.has(id);
        };
        const auto computes = [&](NodeId id) { return graph_[id].effect.computes_vector; };
        const auto stores_vector = [&](NodeId id) {
            return graph_[id].effect.stores && graph_[id].effect.first.bits >= 128;
        };
        return std::ranges::any_of(cycle.own, computes) && std::ranges::none_of(cycle.own, stores_vector) &&
               std::ranges::none_of(after, tests_for_remainder) &&
               std::ranges::any_of(function_.nest.loops[*cycle.parent].own, stores_vector);
    }

    // The loop around it has a remainder with a copy of this one, and so was unrolled, but has only one copy
    // itself.
    bool is_jammed() const {
        const std::optional<size_t> innermost = function_.nest.innermost[loop_.header];
        if (!loop_.parent || !innermost) return false;
        const Loop& parent = function_.loops[*loop_.parent];
        const std::vector<const MachineLoop*> cycles = machine_loops_of(parent);
        const auto around = std::ranges::find_if(
            cycles, [&](const MachineLoop* cycle) { return cycle->nodes.has(loop_.header); });
        if (around == cycles.end() || parent.name.scope != loop_.name.scope) return false;
        const NodeSet after = reached(graph_, (*around)->nodes, Direction::forward,
                                      [&](const Edge& edge) { return parent.nodes.has(edge.to); });
        size_t within = 0;
        size_t following = 0;
        for (const Loop& other : function_.loops) {
            if (!other.name.is_same_loop(loop_.name) || !after.has(other.header)) continue;
            ++((*around)->nodes.has(other.header) ? within : following);
        }
        return within == 1 && following != 0;
    }

private:
    static bool encloses(const Loop& outer, const Loop& inner) {
        return outer.nodes.size() > inner.nodes.size() && outer.nodes.has(inner.header);
    }

    // The outermost of those that lie in it.
    std::vector<const MachineLoop*> machine_loops_of(const Loop& loop) const {
        const std::vector<MachineLoop>& all = function_.nest.loops;
        std::vector<const MachineLoop*> found;
        for (const MachineLoop& cycle : all) {
            if (loop.nodes.includes(cycle.nodes) &&
                !(cycle.parent && loop.nodes.includes(all[*cycle.parent].nodes)))
                found.push_back(&cycle);
        }
        return found;
    }

    const FunctionLoops& function_;
    const FlowGraph& graph_;
    const Loop& loop_;
};

}  // namespace

const char* doubt_of(const FunctionLoops& function, size_t index) {
    const DoubtFinder finder(function, index);

    // Without debug information, there is only the machine's loop to count.
    if (function.loops[index].name.line == 0) return nullptr;
    if (finder.holds_outer_loop()) return "the compiler has merged it with the loop around it";
    if (finder.is_inside_out()) return "the compiler has turned it and another loop inside out";
    if (finder.is_in_vectorised_loop() || finder.is_jammed())
        return "the loop around it was vectorised or jammed, so that one run does the work of several";
    return nullptr;
}

}  // namespace perfregion::binary
