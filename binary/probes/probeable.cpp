#include "binary/probes/probeable.hpp"

#include <fmt/format.h>

#include "binary/code/x86_64.hpp"
#include "binary/patching/forbidden.hpp"

namespace perfregion::binary {
namespace {

// With a hook, they use up the depths of the library's sites.
constexpr size_t kDeepestNesting = 6;

size_t depth_among(const FunctionLoops& found, size_t index, const std::vector<size_t>& chosen) {
    size_t depth = 1;
    for (auto at = found.loops[index].parent; at; at = found.loops[*at].parent)
        depth += std::ranges::count(chosen, *at);
    return depth;
}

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
    return object_.cfa_at(function.address).value_or(kEmptyFrame) == kEmptyFrame
               ? ""
               : "its function is not entered by an ordinary call";
}

ProbedFunction LoopJudge::probe(const Function& function, const FunctionLoops& found,
                                const std::set<size_t>& wanted, uint8_t hooked_bytes,
                                bool may_take_bytes_before) const {
    ProbedFunction result;
    if (wanted.empty()) return result;
    if (last_.address != function.address)
        last_ = {function.address, why_never(function, found.graph), frame_rules_of(object_, found.graph)};
    const std::string& never = last_.objection;
    std::vector<size_t> chosen;
    for (const size_t index : wanted) {
        std::string reason = never.empty() ? found.loops[index].obstacle : never;
        if (reason.empty() && depth_among(found, index, chosen) > kDeepestNesting)
            reason = fmt::format("it lies within {} other probed loops of its function, which is the limit",
                                 kDeepestNesting);
        if (reason.empty()) {
            chosen.push_back(index);
        } else {
            result.refusals.emplace(index, std::move(reason));
        }
    }

    const Placement placement = place_probes(found, std::move(chosen), {hooked_bytes, may_take_bytes_before});
    for (const auto& [index, address] : placement.without_room)
        result.refusals.emplace(index, fmt::format("there is no room for a jump at {:#x}", address));
    if (placement.loops.empty()) return result;
    try {
        result.code = write_probes(object_, found.graph, placement, last_.frame_rules);
        result.loops = placement.loops;
        result.copied = placement.copied;
    } catch (const UnknownFrame& unknown) {
        for (const size_t index : placement.loops)
            result.refusals.emplace(index, fmt::format("neither unwind rules nor the moves of the stack "
                                                       "pointer tell where its function's frame is at {:#x}",
                                                       unknown.address));
    }
    return result;
}

}  // namespace perfregion::binary
