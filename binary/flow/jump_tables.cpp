#include "binary/flow/jump_tables.hpp"

#include <array>
#include <set>
#include <utility>

namespace perfregion::binary {
namespace {

struct Value {
    enum Kind : uint8_t {
        unknown,
        constant,
        distance,         // an entry of the relative table at `number`
        relative_target,  // that entry plus the table's address
        absolute_target,
    } kind = unknown;
    uint64_t number = 0;

    bool operator==(const Value&) const = default;
};

// The last is for kNoRegister.
using Registers = std::array<Value, Effect::kRegisters + 1>;
using Operand = Effect::Operand;

// The table that this operand reads an entry of: exactly one of its parts is known.
std::optional<uint64_t> table_read_by(const Operand& operand, const Registers& registers) {
    const auto offset = static_cast<uint64_t>(operand.number);
    const Value base = registers[operand.base];
    const Value index = registers[operand.index];
    if (operand.index == Effect::kNoRegister) {
        const bool is_indexed = operand.base != Effect::kNoRegister && base.kind != Value::constant;
        return is_indexed && offset != 0 ? std::optional(offset) : std::nullopt;
    }
    if (operand.base == Effect::kNoRegister) return offset;
    if (base.kind == Value::constant) return base.number + offset;
    if (index.kind == Value::constant && operand.scale == 1) return index.number + offset;
    return std::nullopt;
}

Value value_of(const Operand& operand, const Registers& registers) {
    if (operand.kind == Operand::constant) return {Value::constant, static_cast<uint64_t>(operand.number)};
    if (operand.kind == Operand::in_register) {
        const Value value = registers[operand.base];
        return operand.bits == 64 || (operand.bits == 32 && value.kind == Value::distance) ? value : Value();
    }
    const std::optional<uint64_t> table =
        operand.kind == Operand::in_memory ? table_read_by(operand, registers) : std::nullopt;
    if (!table || (operand.bits != 32 && operand.bits != 64)) return {};
    return {operand.bits == 32 ? Value::distance : Value::absolute_target, *table};
}

Value sum_of(Value a, Value b) {
    if (a.kind == Value::constant) std::swap(a, b);
    const bool is_target = a.kind == Value::distance && b == Value{Value::constant, a.number};
    return is_target ? Value{Value::relative_target, a.number} : Value();
}

Value result_of(const Effect& effect, const Registers& registers) {
    const Operand& source = effect.second;
    switch (effect.operation) {
    case Effect::move:
        // A small constant is an index on one way, and no table's address on all.
        return source.kind == Operand::constant && source.number < 4096 ? Value()
                                                                        : value_of(source, registers);
    case Effect::widen: return value_of(source, registers);
    case Effect::add: return sum_of(value_of(effect.first, registers), value_of(source, registers));
    case Effect::address_of:
        if (source.base == Effect::kNoRegister && source.index == Effect::kNoRegister)
            return {Value::constant, static_cast<uint64_t>(source.number)};
        return source.scale == 1 && source.number == 0
                   ? sum_of(registers[source.base], registers[source.index])
                   : Value();
    default: return {};
    }
}

// A call changes only its results here: a compiler reads no other register that its callee may have changed.
Registers after(const Node& node, Registers registers) {
    constexpr uint16_t kResults = 0b11;
    const Effect& effect = node.effect;
    const Value result = result_of(effect, registers);
    const uint16_t written = effect.written | (node.is_call() ? kResults : 0);
    for (uint8_t number = 0; number < Effect::kRegisters; ++number) {
        if ((written >> number & 1) != 0) registers[number] = {};
    }
    if (effect.first.kind == Operand::in_register && effect.first.bits >= 32 &&
        effect.writes(effect.first.base))
        registers[effect.first.base] = result;
    return registers;
}

// False if `known` stays as it is.
bool merge(const Registers& arriving, std::optional<Registers>& known) {
    Registers merged = arriving;
    for (size_t i = 0; known && i < merged.size(); ++i) {
        if (merged[i] != (*known)[i]) merged[i] = {};
    }
    return std::exchange(known, merged) != merged;
}

}  // namespace

std::map<NodeId, JumpTable> find_jump_tables(const FlowGraph& graph) {
    std::vector<std::optional<Registers>> before(graph.size());
    std::set<NodeId> pending;
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (std::ranges::count(graph[id].in, kOutside, &Edge::from) == 0) continue;
        before[id].emplace();
        pending.insert(id);
    }
    while (!pending.empty()) {
        const NodeId id = pending.extract(pending.begin()).value();
        const Registers registers = after(graph[id], *before[id]);
        for (const Edge& edge : graph[id].out) {
            if (edge.to != kOutside && merge(registers, before[edge.to])) pending.insert(edge.to);
        }
    }
    std::map<NodeId, JumpTable> tables;
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (graph[id].flow != Flow::indirect_jump || !before[id]) continue;
        const Value target = value_of(graph[id].effect.first, *before[id]);
        if (target.kind == Value::relative_target || target.kind == Value::absolute_target)
            tables.emplace(id, JumpTable{target.number, target.kind == Value::relative_target});
    }
    return tables;
}

}  // namespace perfregion::binary
