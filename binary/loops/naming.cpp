#include "binary/loops/naming.hpp"

#include "binary/code/x86_64.hpp"

namespace perfregion::binary {
namespace {

bool leaves(const FlowGraph& graph, const MachineLoop& loop, NodeId id) {
    return graph[id].decides() &&
           std::ranges::any_of(graph[id].out, [&](const Edge& edge) { return !loop.nodes.has(edge.to); });
}

// Optimisation moves other instructions about and gives them any line, but branches keep theirs.
NodeSet deciding_nodes(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop) {
    const NodeSet placed = loop.own.those([&](NodeId id) { return map.spots[id].position.line != 0; });
    NodeSet nodes = placed.those([&](NodeId id) { return leaves(graph, loop, id); });
    if (nodes.size() == 0)
        nodes = placed.those([&](NodeId id) { return graph[id].decides() || graph[id].is_call(); });
    if (nodes.size() == 0) nodes = placed.those([&](NodeId id) { return !graph[id].effect.is_trivial(); });
    return nodes.size() != 0 ? nodes : placed;
}

// It has no line of its own, and so takes that of whatever lies before it.
bool is_spill(const Node& node) {
    const auto is_on_stack = [](const Effect::Operand& operand) {
        return operand.kind == Effect::Operand::in_memory && operand.base == x86_64::kStackPointer &&
               operand.index == Effect::kNoRegister;
    };
    const Effect& effect = node.effect;
    return node.flow == Flow::next && is_on_stack(effect.first) &&
           effect.second.kind != Effect::Operand::constant;
}

// GCC gives a coroutine's first line to each use of its variables.
bool has_opening_line(const FlowGraph& graph, const CodeMap& map, NodeId id) {
    const Position& opening = map.spots[graph.entry].position;
    if (opening.line == 0 || !opening.file->statements || map.spots[id].position != opening) return false;
    return statement_meant(*opening.file, opening.line) == nullptr;
}

// How far an instruction's line can be trusted.
int weight_of(const FlowGraph& graph, const CodeMap& map, NodeId id) {
    const Node& node = graph[id];
    if (node.decides() || node.is_call()) return 6;
    if (node.effect.is_trivial() || node.flow == Flow::jump || has_opening_line(graph, map, id)) return 0;
    return node.effect.accesses_memory ? 3 : 1;
}

// Whether the loop's instructions are all of one kind, but for a few that the compiler may have misplaced.
template <class Test>
bool mostly(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop, Test belongs) {
    int total = 0;
    int strays = 0;
    for (const NodeId id : loop.nodes) {
        if (map.spots[id].position.line == 0) continue;
        const int weight = weight_of(graph, map, id);
        if (belongs(id)) {
            total += weight;
        } else if (!is_spill(graph[id])) {
            total += weight;
            strays += weight;
        }
    }
    return strays * 4 <= total && strays <= 3 + total / 16;
}

LoopName name_in_scope(const CodeMap& map, size_t scope, const NodeSet& deciding) {
    LoopName name;
    name.scope = scope;
    for (const NodeId id : deciding) {
        const Position position = map.position_in(scope, id).value_or(Position());
        if (position.line == 0) continue;
        if (name.file == nullptr) name.file = position.file;
        if (name.file == position.file) name.deciding_lines.insert(position.line);
    }
    if (!name.deciding_lines.empty()) name.line = *name.deciding_lines.begin();
    return name;
}

// Those that hold the loop, the smallest first.
std::vector<const LoopStatement*> statements_around(const FlowGraph& graph, const CodeMap& map,
                                                    const MachineLoop& loop, const LoopName& name) {
    std::vector<const LoopStatement*> found;
    if (name.line == 0 || !name.file->statements) return found;
    for (const LoopStatement& statement : name.file->statements->loops) {
        const auto line = name.deciding_lines.lower_bound(statement.lines.first);
        if (line == name.deciding_lines.end() || !statement.lines.has(*line)) continue;
        const auto is_in_it = [&](NodeId id) { return is_on_lines(map, name, id, statement.lines); };
        if (mostly(graph, map, loop, is_in_it)) found.push_back(&statement);
    }
    std::ranges::stable_sort(found, {},
                             [](const LoopStatement* statement) { return statement->lines.count(); });
    return found;
}

const LoopStatement* statement_of(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop,
                                  const LoopName& name, const std::vector<const LoopName*>& outer) {
    const std::vector<const LoopStatement*> candidates = statements_around(graph, map, loop, name);
    const auto is_taken = [&](const LoopStatement* statement) {
        return std::ranges::any_of(outer, [&](const LoopName* other) {
            return other->statement == statement && other->scope == name.scope;
        });
    };
    const auto is_left_by = [&](const LoopStatement* statement, const NodeSet& nodes) {
        return std::ranges::any_of(nodes, [&](NodeId id) {
            return leaves(graph, loop, id) && is_on_lines(map, name, id, statement->condition);
        });
    };
    // A loop may have next to no code beside the one in it.
    for (size_t i = candidates.size(); i-- > 1;) {
        if (!is_taken(candidates[i]) && is_left_by(candidates[i], loop.own)) return candidates[i];
    }
    if (candidates.empty()) return nullptr;
    // A loop that a macro makes lies in a statement too, but is not left by its condition.
    const LoopStatement* smallest = candidates[0];
    const bool may_lack_test = (!smallest->has_bound && !is_taken(smallest)) || smallest->is_openmp;
    return may_lack_test || is_left_by(smallest, loop.nodes) ? smallest : nullptr;
}

// Without a statement of its own, it must not pass for the one whose line it has.
LoopName unless_misleading(const LoopName& name) {
    const LoopStatement* statement = name.line != 0 ? statement_meant(*name.file, name.line) : nullptr;
    return statement != nullptr && statement->lines.first == name.line && statement->lines.count() > 1
               ? LoopName()
               : name;
}

}  // namespace

bool is_on_lines(const CodeMap& map, const LoopName& name, NodeId id, Lines lines) {
    const std::optional<Position> position = map.position_in(name.scope, id);
    return position && position->file == name.file && lines.has(position->line);
}

const LoopStatement* statement_meant(const SourceFile& file, uint32_t line) {
    const LoopStatement* smallest = nullptr;
    if (!file.statements) return nullptr;
    for (const LoopStatement& statement : file.statements->loops) {
        const bool is_its_directive = statement.is_openmp && statement.lines.first == line + 1;
        if (statement.lines.first == line || is_its_directive ||
            (statement.is_goto && statement.lines.last == line))
            return &statement;
        if (!statement.lines.has(line) || statement.is_goto) continue;
        if (smallest == nullptr || statement.lines.count() < smallest->lines.count()) smallest = &statement;
    }
    return smallest;
}

LoopName name_of_loop(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop,
                      const std::vector<const LoopName*>& outer) {
    const NodeSet deciding = deciding_nodes(graph, map, loop);
    if (deciding.size() == 0) return {};
    size_t scope = map.spots[deciding[0]].scope;
    for (const NodeId id : deciding) scope = map.common_scope(scope, map.spots[id].scope);

    // The decision may have been inlined, as an iterator's comparison is.
    std::optional<LoopName> by_code;
    for (;; scope = map.scopes[scope].parent) {
        LoopName name = name_in_scope(map, scope, deciding);
        // A function whose source is not at hand may well have the loop.
        if (by_code && (by_code->line == 0 || !by_code->file->statements)) return *by_code;
        if (const LoopStatement* statement = statement_of(graph, map, loop, name, outer)) {
            name.statement = statement;
            name.line = statement->lines.first;
            return name;
        }
        const auto is_in_scope = [&](NodeId id) { return map.position_in(scope, id).has_value(); };
        if (!by_code && mostly(graph, map, loop, is_in_scope)) by_code = name;
        if (by_code && by_code->scope == scope && !statements_around(graph, map, loop, name).empty())
            return unless_misleading(name);
        if (scope == 0) return unless_misleading(by_code.value_or(name));
    }
}

}  // namespace perfregion::binary
