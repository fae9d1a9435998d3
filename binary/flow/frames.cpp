#include "binary/flow/frames.hpp"

#include <set>
#include <utility>

namespace perfregion::binary {
namespace {

std::optional<int64_t> growth_of_frame(const Node& node) {
    const Effect& effect = node.effect;
    const Effect::Operand& source = effect.second;
    if (!effect.writes(x86_64::kStackPointer) || node.is_call()) return 0;
    const bool is_of_stack_pointer =
        effect.first.kind == Effect::Operand::in_register && effect.first.base == x86_64::kStackPointer;
    if (effect.operation == Effect::push && effect.first.bits != 16) return 8;
    if (effect.operation == Effect::pop && effect.first.bits != 16 && !is_of_stack_pointer) return -8;
    const bool is_constant = source.kind == Effect::Operand::constant;
    if (effect.operation == Effect::subtract && is_constant) return source.number;
    if (effect.operation == Effect::add && is_constant) return -source.number;
    const bool is_offset = source.base == x86_64::kStackPointer && source.index == Effect::kNoRegister;
    return effect.operation == Effect::address_of && is_offset ? std::optional(-source.number) : std::nullopt;
}

bool is_by_stack_pointer(const std::optional<CfaRule>& rule) {
    return rule && rule->dwarf_register == x86_64::kStackPointer && !rule->is_indirect;
}

}  // namespace

FrameRules frame_rules_of(const Object& object, const FlowGraph& graph) {
    const bool has_rules = graph.size() != 0 && object.cfa_at(graph[graph.entry].address);
    FrameRules stated(graph.size(), kEmptyFrame);
    for (NodeId id = 0; has_rules && id < graph.size(); ++id) stated[id] = object.cfa_at(graph[id].address);

    FrameRules rules(graph.size());
    std::vector<bool> is_reached(graph.size());
    std::set<NodeId> pending;
    const auto arrive = [&](NodeId id, std::optional<CfaRule> rule) {
        if (is_reached[id] && rule != rules[id]) rule.reset();
        if (is_reached[id] && rule == rules[id]) return;
        is_reached[id] = true;
        rules[id] = rule;
        pending.insert(id);
    };
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (std::ranges::count(graph[id].in, kOutside, &Edge::from) != 0)
            arrive(id, has_rules || id == graph.entry ? stated[id] : std::nullopt);
    }
    while (!pending.empty()) {
        const NodeId id = pending.extract(pending.begin()).value();
        const std::optional<int64_t> growth = growth_of_frame(graph[id]);
        std::optional<CfaRule> followed = growth ? rules[id] : std::nullopt;
        if (followed) followed->offset += *growth;
        for (const Edge& edge : graph[id].out) {
            if (edge.to == kOutside) continue;
            // The unwinder itself goes by the rules.
            const bool is_exception = edge.way == Edge::hidden && graph[id].is_call();
            const bool is_followed =
                is_by_stack_pointer(stated[id]) && is_by_stack_pointer(stated[edge.to]) && !is_exception;
            arrive(edge.to, is_followed ? followed : stated[edge.to]);
        }
    }
    for (std::optional<CfaRule>& rule : rules) {
        if (rule && rule->dwarf_register >= Effect::kRegisters) rule.reset();
    }
    return rules;
}

}  // namespace perfregion::binary
