#include "binary/loops/loops.hpp"

#include <map>

#include "binary/loops/doubts.hpp"
#include "binary/loops/extent.hpp"

namespace perfregion::binary {
namespace {

// Inlined functions come later among the scopes, and lie further in.
uint64_t rank_of(const LoopName& name) {
    const uint32_t size = name.statement != nullptr ? name.statement->lines.count() : UINT32_MAX;
    return uint64_t{~static_cast<uint32_t>(name.scope)} << 32 | size;
}

std::vector<const LoopName*> names_around(const Nest& nest, const std::vector<LoopName>& names,
                                          std::optional<size_t> innermost) {
    std::vector<const LoopName*> outer;
    for (auto at = innermost; at; at = nest.loops[*at].parent) outer.push_back(&names[*at]);
    return outer;
}

// Unless the source shows that each loop around it still has a machine loop.
bool may_repeat(const CodeMap& map, const LoopName& name, const std::vector<const LoopName*>& outer) {
    Position position{name.file, name.line};
    for (size_t scope = name.scope;; scope = map.scopes[scope].parent) {
        if (position.file == nullptr || !position.file->statements) return true;
        for (const LoopStatement& statement : position.file->statements->loops) {
            const auto is_of_it = [&](const LoopName* other) { return other->statement == &statement; };
            const bool is_around =
                statement.lines.has(position.line) && !statement.is_goto && &statement != name.statement;
            if (is_around && std::ranges::none_of(outer, is_of_it)) return true;
        }
        if (scope == 0) return false;
        position = map.scopes[scope].call;
    }
}

std::vector<Family> families_of_machine_loops(const Nest& nest, const std::vector<LoopName>& names) {
    std::vector<Family> families;
    for (size_t i = nest.loops.size(); i-- > 0;) {
        const MachineLoop& loop = nest.loops[i];
        const LoopName& name = names[i];
        // Threading jumps makes several cycles of one loop.
        if (std::ranges::any_of(names_around(nest, names, loop.parent),
                                [&](const LoopName* outer) { return outer->is_same_loop(name); }))
            continue;
        const auto known = std::ranges::find_if(families, [&](const Family& family) {
            return family.name.is_same_loop(name) && family.parent == loop.parent;
        });
        Family& family =
            known != families.end() ? *known : families.emplace_back(Family{name, loop.parent, {}});
        family.name.deciding_lines.insert(name.deciding_lines.begin(), name.deciding_lines.end());
        family.members.push_back(loop.nodes);
    }
    return families;
}

// A loop with a known limit on its trips may be unrolled whole, with a test after each iteration.
std::vector<Family> families_of_loose_tests(const FunctionLoops& function) {
    std::map<std::tuple<size_t, const LoopStatement*, std::optional<size_t>>, Family> by_place;
    for (NodeId id = 0; id < function.graph.size(); ++id) {
        const auto& [scope, position] = function.map.spots[id];
        const bool is_placed_test = function.graph[id].flow == Flow::branch && position.line != 0;
        const LoopStatement* statement =
            is_placed_test ? statement_meant(*position.file, position.line) : nullptr;
        if (statement == nullptr || !statement->condition.has(position.line)) continue;
        const LoopName name{scope, position.file, statement->lines.first, statement, {position.line}};
        const auto has_it = [&](const Loop& loop) {
            return loop.name.is_same_loop(name) && loop.nodes.has(id);
        };
        if (std::ranges::any_of(function.loops, has_it)) continue;
        const std::optional<size_t> parent = function.nest.innermost[id];
        Family& family =
            by_place.try_emplace({scope, statement, parent}, Family{name, parent, {}, true}).first->second;
        family.members.emplace_back(function.graph.size()).add(id);
    }
    std::vector<Family> families;
    for (auto& [place, family] : by_place) {
        if (family.members.size() > 1) families.push_back(std::move(family));
    }
    return families;
}

void add_copies(FunctionLoops& function, const std::vector<LoopName>& names, Family family) {
    const std::vector<const LoopName*> outer = names_around(function.nest, names, family.parent);
    family.may_repeat = may_repeat(function.map, family.name, outer);

    for (Extent& extent : extents_of(function.graph, function.map, function.nest, family)) {
        const auto is_known = [&](const Loop& loop) {
            return loop.name.is_same_loop(family.name) && loop.nodes.overlaps(extent.nodes);
        };
        if (family.is_unrolled && std::ranges::any_of(function.loops, is_known)) continue;
        const char* doubt =
            extent.is_doubtful ? "the loop around it was unrolled, and its runs cannot be told apart" : "";
        if (extent.has_twin) doubt = "the compiler has made two copies of it, and one run may pass both";

        function.loops.push_back(
            {family.name, extent.header, std::move(extent.nodes), std::nullopt, "", doubt});
    }
}

// Each loop's extent was found alone, so an inner one may reach a little past the one around it.
void nest_loops(std::vector<Loop>& loops) {
    std::ranges::stable_sort(loops, std::greater(), [](const Loop& loop) { return loop.nodes.size(); });
    for (size_t inner = loops.size(); inner-- > 0;) {
        for (size_t outer = inner; outer-- > 0 && !loops[inner].parent;) {
            if (!loops[outer].nodes.has(loops[inner].header)) continue;
            loops[outer].nodes.add(loops[inner].nodes);
            loops[inner].parent = outer;
        }
    }
}

}  // namespace

FunctionLoops find_loops(FlowGraph graph, CodeMap map) {
    FunctionLoops function{std::move(graph), std::move(map), {}, {}};
    const auto name_of = [&](const MachineLoop& loop, const std::vector<const LoopName*>& outer) {
        return name_of_loop(function.graph, function.map, loop, outer);
    };
    function.nest =
        find_nest(function.graph, [&](const MachineLoop& loop) { return rank_of(name_of(loop, {})); });
    const Nest& nest = function.nest;

    std::vector<LoopName> names(nest.loops.size());
    for (size_t i = nest.loops.size(); i-- > 0;)
        names[i] = name_of(nest.loops[i], names_around(nest, names, nest.loops[i].parent));
    for (Family& family : families_of_machine_loops(nest, names))
        add_copies(function, names, std::move(family));
    for (Family& family : families_of_loose_tests(function)) {
        family.siblings = NodeSet(function.graph.size());
        for (size_t i = 0; i < nest.loops.size(); ++i) {
            if (names[i].is_same_loop(family.name) && nest.loops[i].parent == family.parent)
                family.siblings.add(nest.loops[i].nodes);
        }
        add_copies(function, names, std::move(family));
    }
    nest_loops(function.loops);
    for (size_t i = 0; i < function.loops.size(); ++i) {
        Loop& loop = function.loops[i];
        if (const char* doubt = doubt_of(function, i)) loop.doubt = doubt;
        const auto shares_code = [&](const Loop& earlier) {
            return earlier.obstacle.empty() && earlier.nodes.overlaps(loop.nodes) &&
                   !earlier.nodes.includes(loop.nodes);
        };
        if (std::ranges::any_of(std::span(function.loops).first(i), shares_code))
            loop.obstacle = "the compiler has mixed its code with that of the loop beside it";
        if (!function.graph.doubt.empty()) loop.obstacle = function.graph.doubt;
    }
    return function;
}

}  // namespace perfregion::binary
