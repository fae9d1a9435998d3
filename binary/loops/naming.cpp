#include "binary/loops/naming.hpp"

namespace perfregion::binary {
namespace {

// Optimisation moves other instructions about and gives them any line, but branches keep theirs.
NodeSet deciding_nodes(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop) {
    const NodeSet placed = loop.own.those([&](NodeId id) { return map.spots[id].position.line != 0; });
    const auto with_edge = [&](auto test) {
        return placed.those(
            [&](NodeId id) { return graph[id].decides() && std::ranges::any_of(graph[id].out, test); });
    };
    NodeSet nodes = with_edge([&](const Edge& edge) { return !loop.nodes.has(edge.to); });
    if (nodes.size() == 0)
        nodes = placed.those([&](NodeId id) { return graph[id].decides() || graph[id].is_call(); });
    if (nodes.size() == 0) nodes = placed.those([&](NodeId id) { return !graph[id].effect.is_trivial(); });
    return nodes.size() != 0 ? nodes : placed;
}

// Whether the loop's instructions are all of one kind, but for a few that the compiler may have misplaced.
template <class Test>
bool mostly(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop, Test belongs) {
    // How far each one's line can be trusted.
    const auto weight_of = [](const Node& node) {
        if (node.decides() || node.is_call()) return 6;
        return node.effect.accesses_memory ? 3 : node.effect.is_trivial() || node.flow == Flow::jump ? 0 : 1;
    };
    int total = 0;
    int strays = 0;
    for (const NodeId id : loop.nodes) {
        if (map.spots[id].position.line == 0) continue;
        total += weight_of(graph[id]);
        strays += belongs(id) ? 0 : weight_of(graph[id]);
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

// The smallest that holds the loop.
const LoopStatement* statement_of(const FlowGraph& graph, const CodeMap& map, const MachineLoop& loop,
                                  const LoopName& name) {
    if (name.line == 0 || !name.file->loops) return nullptr;
    const LoopStatement* smallest = nullptr;
    for (const LoopStatement& statement : *name.file->loops) {
        const auto line = name.deciding_lines.lower_bound(statement.lines.first);
        if (line == name.deciding_lines.end() || !statement.lines.has(*line)) continue;
        const auto is_in_it = [&](NodeId id) {
            const std::optional<Position> position = map.position_in(name.scope, id);
            return position && position->file == name.file && statement.lines.has(position->line);
        };
        const bool is_smaller = smallest == nullptr || statement.lines.count() < smallest->lines.count();
        if (is_smaller && mostly(graph, map, loop, is_in_it)) smallest = &statement;
    }
    return smallest;
}

// A loop that a macro makes lies in a statement too, but is not decided by its condition.
bool is_made_from(const LoopStatement& statement, const LoopName& name,
                  const std::vector<const LoopName*>& outer) {
    if (std::ranges::any_of(name.deciding_lines,
                            [&](uint32_t line) { return statement.condition.has(line); }))
        return true;
    return !statement.has_bound && std::ranges::none_of(outer, [&](const LoopName* other) {
        return other->statement == &statement && other->scope == name.scope;
    });
}

}  // namespace

const LoopStatement* statement_meant(const SourceFile& file, uint32_t line) {
    const LoopStatement* smallest = nullptr;
    if (!file.loops) return nullptr;
    for (const LoopStatement& statement : *file.loops) {
        if (statement.lines.first == line || (statement.is_goto && statement.lines.last == line))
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
        if (by_code && (by_code->line == 0 || !by_code->file->loops)) return *by_code;
        const LoopStatement* statement = statement_of(graph, map, loop, name);
        if (statement != nullptr && is_made_from(*statement, name, outer)) {
            name.statement = statement;
            name.line = statement->lines.first;
            return name;
        }
        const auto is_in_scope = [&](NodeId id) { return map.position_in(scope, id).has_value(); };
        if (!by_code && mostly(graph, map, loop, is_in_scope)) by_code = name;
        if (scope == 0) return by_code.value_or(name);
    }
}

}  // namespace perfregion::binary
