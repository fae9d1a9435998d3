#include "binary/loops/strides.hpp"

#include <cstdlib>
#include <map>

namespace perfregion::binary {
namespace {

using Operand = Effect::Operand;

constexpr int64_t kSmallestVector = 16;
// Of a register to which another is added, as the length of a row is.
constexpr int64_t kLongStep = INT32_MAX;

// How far it moves the register that it writes, either way; or 0.
int64_t step_of(const Effect& effect) {
    if (effect.first.kind != Operand::in_register) return 0;
    const Operand& operand = effect.second;
    if (effect.operation == Effect::step_by_one) return 1;
    if (effect.operation == Effect::address_of)
        return operand.base == effect.first.base ? std::abs(operand.number) : 0;
    if (effect.operation != Effect::add && effect.operation != Effect::subtract) return 0;
    return operand.kind == Operand::constant ? std::abs(operand.number) : kLongStep;
}

// In one trip. 0 if it is worked out afresh.
int64_t step_of(const FlowGraph& graph, const MachineLoop& cycle, uint8_t number) {
    if (number == Effect::kNoRegister) return 0;
    int64_t total = 0;
    for (const NodeId id : cycle.own) {
        if (!graph[id].effect.writes(number)) continue;
        const int64_t step = step_of(graph[id].effect);
        if (step == 0) return 0;
        total += step;
    }
    return total;
}

bool is_intrinsic(const CodeMap& map, NodeId id) {
    return map.scopes[map.spots[id].scope].function.starts_with("_mm");
}

}  // namespace

std::optional<int64_t> column_width(const FunctionLoops& function, const MachineLoop& cycle) {
    const FlowGraph& graph = function.graph;
    // For each base, index and scale, the bytes at each displacement.
    std::map<std::tuple<uint8_t, uint8_t, uint8_t>, std::map<int64_t, int64_t>> vectors;
    for (const NodeId id : cycle.own) {
        const Effect& effect = graph[id].effect;
        if (graph[id].is_call() || is_intrinsic(function.map, id)) return std::nullopt;
        for (const Operand& operand : {effect.first, effect.second}) {
            const int64_t bytes = operand.bits / 8;
            if (effect.accesses_memory && operand.kind == Operand::in_memory && bytes >= kSmallestVector)
                vectors[{operand.base, operand.index, operand.scale}][operand.number] = bytes;
        }
    }
    std::optional<int64_t> column;
    for (const auto& [registers, pieces] : vectors) {
        const auto [base, index, scale] = registers;
        const int64_t stride = step_of(graph, cycle, base) + step_of(graph, cycle, index) * scale;
        int64_t width = 0;
        for (const auto& [displacement, bytes] : pieces) width += bytes;
        if (stride > width) column = width;
    }
    return column;
}

bool moves_on_by(const FlowGraph& graph, const MachineLoop& cycle, int64_t bytes) {
    return std::ranges::any_of(cycle.own, [&](NodeId id) {
        const int64_t step = step_of(graph[id].effect);
        return step == bytes || step * 2 == bytes || step * 4 == bytes || step * 8 == bytes;
    });
}

}  // namespace perfregion::binary
