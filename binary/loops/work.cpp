#include "binary/loops/work.hpp"

#include <map>

#include "binary/code/x86_64.hpp"

namespace perfregion::binary {
namespace {

bool has_effect(const Node& node) { return node.effect.stores || node.is_call(); }

}  // namespace

void LoopWork::add(const FunctionLoops& function, const Loop& loop) {
    name_ = loop.name;
    const Lines body = name_.statement != nullptr ? name_.statement->lines : Lines{name_.line, UINT32_MAX};
    NodeSet iterations(function.graph.size());
    for (const MachineLoop& machine_loop : function.nest.loops) {
        if (loop.nodes.includes(machine_loop.nodes)) iterations.add(machine_loop.nodes);
    }
    for (const NodeId id : iterations.size() != 0 ? iterations : loop.nodes) {
        const Node& node = function.graph[id];
        if (!node.effect.accesses_memory || !is_on_lines(function.map, name_, id, body)) continue;
        const Position position = *function.map.position_in(name_.scope, id);
        // The function that OpenMP makes of a region has the directive's position too.
        if (name_.file->statements && name_.file->statements->openmp_lines.contains(position.line)) continue;
        accesses_.insert(position);
        // What was inlined has one position for all its instructions.
        if (has_effect(node) && function.map.spots[id].scope == name_.scope) effects_.insert(position);
    }
}

Lines LoopWork::lines() const {
    return accesses_.empty() ? Lines{1, 0} : Lines{accesses_.begin()->line, accesses_.rbegin()->line};
}

bool LoopWork::is_done_outside_loops(const FunctionLoops& function) const {
    const CodeMap& map = function.map;
    NodeSet in_copies(function.graph.size());
    std::set<size_t> with_copy;
    for (const Loop& loop : function.loops) {
        if (loop.name.file != name_.file || loop.name.line != name_.line) continue;
        in_copies.add(loop.nodes);
        // GCC gives an instruction here and there the line of one scope and the range of its parent.
        for (size_t scope = loop.name.scope; with_copy.insert(scope).second;)
            scope = map.scopes[scope].parent;
    }
    // One load may have been hoisted out of each version of a loop. More are iterations.
    constexpr int kMostHoisted = 2;
    std::map<std::pair<size_t, Position>, int> loads;
    for (NodeId id = 0; id < function.graph.size(); ++id) {
        const Node& node = function.graph[id];
        if (!node.effect.accesses_memory || node.is_padding || node.never_returns || in_copies.has(id))
            continue;
        const auto& [scope, position] = map.spots[id];
        if (has_effect(node) && effects_.contains(position)) return true;
        const bool is_spill = node.effect.first.base == x86_64::kStackPointer ||
                              node.effect.second.base == x86_64::kStackPointer;
        if (!is_spill && accesses_.contains(position) && ++loads[{scope, position}] > kMostHoisted)
            return true;
        for (CodeMap::Spot spot = map.spots[id];;
             spot = {map.scopes[spot.scope].parent, map.scopes[spot.scope].call}) {
            if (accesses_.contains(spot.position) && !with_copy.contains(spot.scope)) return true;
            if (spot.scope == 0) break;
        }
    }
    return false;
}

}  // namespace perfregion::binary
