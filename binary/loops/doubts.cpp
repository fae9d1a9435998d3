#include "binary/loops/doubts.hpp"

#include "binary/loops/strides.hpp"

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
        const LoopStatement* around = statement_around();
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
            return std::ranges::any_of(cycle->nodes, is_outers) || back_edges_of(*cycle) > 1;
        });
    }

    // A trip that ends as the outer loop's does may have been given that code. It then leaves and comes
    // straight back, and from there on cannot be told from a new run.
    bool shares_tail() const {
        const auto is_straight = [&](const Edge& edge) { return !graph_[edge.to].decides(); };
        const NodeSet onward = reached(graph_, loop_.nodes, Direction::forward, is_straight);
        const auto is_onward = [&](const Edge& edge) { return onward.has(edge.from); };
        const NodeSet returning = reached(graph_, loop_.nodes, Direction::backward, is_onward);
        return std::ranges::any_of(returning, [&](NodeId id) {
            const std::optional<size_t> cycle = function_.nest.innermost[id];
            if (loop_.nodes.has(id) || !cycle) return false;
            return std::ranges::any_of(graph_[id].in, [&](const Edge& edge) {
                return !is_onward(edge) && function_.nest.loops[*cycle].nodes.has(edge.from);
            });
        });
    }

    // A `goto` in it goes back to a label before it, and no loop around it is left to be that way.
    bool holds_restart() const {
        const LoopName& name = loop_.name;
        if (name.statement == nullptr || name.statement->is_goto) return false;
        return std::ranges::any_of(name.file->statements->loops, [&](const LoopStatement& restart) {
            const bool leaves_it = restart.is_goto && restart.lines.first <= name.line &&
                                   name.statement->lines.has(restart.lines.last);
            const auto may_be_it = [&](const Loop& other) {
                const bool is_wider =
                    other.name.statement != nullptr &&
                    (other.name.scope != name.scope || other.name.line < restart.lines.first);
                return encloses(other, loop_) && !is_wider;
            };
            return leaves_it && std::ranges::none_of(function_.loops, may_be_it);
        });
    }

    // It goes round in several ways, and one leads to the label of the `goto` loop around it.
    bool goes_round_by_label() const {
        if (!loop_.parent || loop_.name.statement == nullptr) return false;
        const Loop& parent = function_.loops[*loop_.parent];
        if (parent.name.statement == nullptr || !parent.name.statement->is_goto) return false;
        if (parent.header != loop_.header) return false;
        size_t ways = 0;
        for (const MachineLoop& cycle : function_.nest.loops) {
            if (loop_.nodes.includes(cycle.nodes)) ways += back_edges_of(cycle);
        }
        return ways > 1;
    }

    // It takes in a loop whose lines are not among its own.
    bool holds_stranger() const {
        const LoopName& name = loop_.name;
        if (name.statement == nullptr || name.statement->is_goto) return false;
        const auto is_own = [&](uint32_t line) { return name.statement->lines.has(line); };
        return std::ranges::any_of(function_.loops, [&](const Loop& other) {
            return encloses(loop_, other) && other.name.scope == name.scope && other.name.file == name.file &&
                   std::ranges::none_of(other.name.deciding_lines, is_own);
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

    // It goes down columns, with a gap between one trip's vectors and the next's, and the loop around it
    // moves on by their width, or is gone: so each lane is an iteration of that one.
    bool walks_columns() const {
        const LoopStatement* around = statement_around();
        const std::vector<const MachineLoop*> cycles = machine_loops_of(loop_);
        if (around == nullptr || !around->has_bound || cycles.size() != 1) return false;
        const MachineLoop& cycle = *cycles[0];
        const std::optional<int64_t> width = column_width(function_, cycle);
        if (!width) return false;
        if (!loop_.parent || function_.loops[*loop_.parent].name.statement != around) return true;
        return cycle.parent && moves_on_by(graph_, function_.nest.loops[*cycle.parent], *width);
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
    // The innermost, or null.
    const LoopStatement* statement_around() const {
        const LoopName& name = loop_.name;
        if (name.statement == nullptr || name.statement->is_openmp) return nullptr;
        const LoopStatement* around = nullptr;
        for (const LoopStatement& statement : name.file->statements->loops) {
            if (&statement == name.statement) break;
            if (statement.lines.has(name.line) && !statement.is_goto) around = &statement;
        }
        return around;
    }

    size_t back_edges_of(const MachineLoop& cycle) const {
        return std::ranges::count_if(graph_[cycle.header].in,
                                     [&](const Edge& edge) { return cycle.nodes.has(edge.from); });
    }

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
    if (finder.holds_restart() || finder.goes_round_by_label())
        return "the compiler has merged it with a goto that starts it again";
    if (finder.shares_tail()) return "the compiler may end its trips in code of the loop around it";
    if (finder.is_inside_out()) return "the compiler has turned it and another loop inside out";
    if (finder.holds_stranger()) return "the compiler has mixed its code with that of another loop";
    if (finder.is_in_vectorised_loop() || finder.walks_columns() || finder.is_jammed())
        return "the loop around it was vectorised or jammed, so that one run does the work of several";
    return nullptr;
}

}  // namespace perfregion::binary
