#include "binary/probes/probeable.hpp"

#include <fmt/core.h>

#include "binary/code/x86_64.hpp"
#include "binary/patching/forbidden.hpp"

namespace perfregion::binary {
namespace {

constexpr CfaRule kOnEntry{x86_64::kStackPointer, x86_64::kEntryFrameOffset};
// With a hook, they use up the depths of the library's sites.
constexpr size_t kDeepestNesting = 6;

bool moves_stack_pointer(const Node& node) {
    return node.effect.writes(x86_64::kStackPointer) && !node.is_call() && node.flow != Flow::stop;
}

std::optional<int64_t> growth_of_frame(const Effect& effect) {
    const Effect::Operand& source = effect.second;
    const bool is_constant = source.kind == Effect::Operand::constant;
    if (effect.operation == Effect::push || effect.operation == Effect::pop)
        return effect.operation == Effect::push ? 8 : -8;
    if (effect.operation == Effect::subtract && is_constant) return source.number;
    if (effect.operation == Effect::add && is_constant) return -source.number;
    const bool is_offset = source.base == x86_64::kStackPointer && source.index == Effect::kNoRegister;
    return effect.operation == Effect::address_of && is_offset ? std::optional(-source.number) : std::nullopt;
}

// A probe writes to the place of the return address, so the rules must be right. Inline assembly may move the
// stack pointer without telling them.
const char* check_frame_rules(const Object& object, const FlowGraph& graph) {
    const std::optional<CfaRule> first = object.cfa_at(graph[graph.entry].address);
    if (!first) {
        return std::ranges::any_of(
                   graph.nodes, [](const Node& node) { return moves_stack_pointer(node) || node.is_call(); })
                   ? "its function has no unwind rules: build it with -fasynchronous-unwind-tables"
                   : nullptr;
    }
    if (first != kOnEntry) return "its function is not entered by an ordinary call";
    for (const Node& node : graph.nodes) {
        if (!moves_stack_pointer(node) || node.out.empty()) continue;
        const std::optional<CfaRule> before = object.cfa_at(node.address);
        const std::optional<CfaRule> after = object.cfa_at(node.end());
        if (!before || !after || before->dwarf_register != x86_64::kStackPointer ||
            after->dwarf_register != x86_64::kStackPointer)
            continue;
        if (growth_of_frame(node.effect) != after->offset - before->offset)
            return "its function moves the stack pointer in a way that its unwind rules do not tell";
    }
    return nullptr;
}

size_t depth_among(const FunctionLoops& found, size_t index, const std::vector<size_t>& chosen) {
    size_t depth = 1;
    for (auto at = found.loops[index].parent; at; at = found.loops[*at].parent)
        depth += std::ranges::count(chosen, *at);
    return depth;
}

struct UnknownFrame {
    uint64_t address;
};

}  // namespace

std::string LoopJudge::why_never(const Function& function, const FlowGraph& graph) const {
    if (const char* reason = forbidden_object(object_)) return reason;
    const auto of_function = [](std::string_view clause) {
        return fmt::format("its function cannot be hooked, as {}", clause);
    };
    for (const Symbol& symbol : function.symbols) {
        if (const char* reason = forbidden_name(symbol.name(), true)) return of_function(reason);
    }
    if (const std::string_view runtime = runtimes_.runtime_of(function); !runtime.empty())
        return fmt::format("{} may look up its function's return address, which a probe replaces", runtime);
    if (const char* reason = return_addresses_.objection(function)) return of_function(reason);
    if (std::ranges::any_of(graph.nodes,
                            [](const Node& node) { return node.effect.operation == Effect::set_direction; }))
        return "its function sets the direction flag";
    const char* reason = check_frame_rules(object_, graph);
    return reason != nullptr ? reason : "";
}

ProbedFunction LoopJudge::probe(const Function& function, const FunctionLoops& found,
                                const std::set<size_t>& wanted, uint8_t hooked_bytes) const {
    ProbedFunction result;
    const std::string never = wanted.empty() ? "" : why_never(function, found.graph);
    std::vector<size_t> chosen;
    for (const size_t index : wanted) {
        std::string reason = never.empty() ? found.loops[index].doubt : never;
        if (reason.empty() && depth_among(found, index, chosen) > kDeepestNesting)
            reason = fmt::format("it lies within {} other probed loops of its function, which is the limit",
                                 kDeepestNesting);
        if (reason.empty()) {
            chosen.push_back(index);
        } else {
            result.refusals.emplace(index, std::move(reason));
        }
    }

    const Placement placement = place_probes(found, std::move(chosen), hooked_bytes);
    for (const auto& [index, address] : placement.without_room)
        result.refusals.emplace(index, fmt::format("there is no room for a jump at {:#x}", address));
    if (placement.loops.empty()) return result;
    const bool has_rules = object_.cfa_at(function.address).has_value();
    const FrameRules rules = [&](NodeId id) {
        const uint64_t address = found.graph[id].address;
        const std::optional<CfaRule> rule = has_rules ? object_.cfa_at(address) : kOnEntry;
        if (!rule || rule->dwarf_register >= Effect::kRegisters) throw UnknownFrame{address};
        return *rule;
    };
    try {
        result.code = write_probes(object_, found.graph, placement, rules);
        result.loops = placement.loops;
        result.copied = placement.copied;
    } catch (const UnknownFrame& unknown) {
        for (const size_t index : placement.loops)
            result.refusals.emplace(
                index, fmt::format("its function's frame cannot be found at {:#x}", unknown.address));
    }
    return result;
}

}  // namespace perfregion::binary
