#include "planner/warnings.hpp"

#include <fmt/core.h>

#include <map>

#include "binary/names/quoted.hpp"
#include "binary/search/caveats.hpp"

namespace perfregion::planner {
namespace {

using binary::in_message;

// For each pattern and file.
constexpr size_t kMostWarnings = 20;

void warn_of_refusals(const binary::Object& object, const binary::Pattern& pattern,
                      const std::vector<const Target*>& targets, PlanWriter& writer) {
    size_t count = 0;
    for (const Target* target : targets) {
        if (!target->is_refused() && !target->verdict.misses_inner_calls) continue;
        if (++count > kMostWarnings) continue;
        const std::string name = binary::function_in_message(target->match->region);
        if (target->is_refused()) {
            writer.warn("refused", fmt::format("{} in {} is not hooked: {}", name, object.file_name(),
                                               target->verdict.reason));
        } else {
            writer.warn(
                "partly-hooked",
                fmt::format("calls of {} from inside {} are not seen, since its entry cannot be patched: {}",
                            name, object.file_name(), target->verdict.reason));
        }
    }
    if (count <= kMostWarnings) return;
    writer.warn("refused",
                fmt::format("{} more functions that match {} in {} are not hooked, or only in part: "
                            "`perfregion functions` lists them",
                            count - kMostWarnings, in_message(pattern.text()), object.file_name()));
}

void warn_of_caveats(const binary::Object& object, const binary::Pattern& pattern,
                     const std::vector<const Target*>& targets, binary::Caveats& caveats,
                     PlanWriter& writer) {
    constexpr size_t kMostOfKind = 5;
    std::map<std::string_view, size_t> counts;
    for (const Target* target : targets) {
        if (target->is_refused()) continue;
        for (const binary::Caveat& caveat : caveats.of(*target->match, pattern)) {
            if (++counts[caveat.kind] > kMostOfKind) continue;
            writer.warn(caveat.kind,
                        fmt::format("{} in {}: {}", binary::function_in_message(target->match->region),
                                    object.file_name(), caveat.clause));
        }
    }
    for (const auto& [kind, count] : counts) {
        if (count <= kMostOfKind) continue;
        writer.warn(
            kind,
            fmt::format(
                "the like holds for {} more functions that match {} in {}: `perfregion functions` lists them",
                count - kMostOfKind, in_message(pattern.text()), object.file_name()));
    }
}

}  // namespace

void warn_of_targets(const binary::Object& object, std::span<const binary::Pattern> patterns,
                     std::span<const Target> targets, PlanWriter& writer) {
    std::vector<std::vector<const Target*>> by_pattern(patterns.size());
    for (const Target& target : targets) by_pattern[target.pattern].push_back(&target);
    binary::Caveats caveats(object);
    for (size_t i = 0; i < patterns.size(); ++i) {
        warn_of_refusals(object, patterns[i], by_pattern[i], writer);
        warn_of_caveats(object, patterns[i], by_pattern[i], caveats, writer);
    }
}

void warn_of_unknown_types(const binary::Object& object, PlanWriter& writer) {
    const std::string& problem = object.debug_info().problem();
    if (problem.empty()) return;
    writer.warn(
        "symbols",
        fmt::format(
            "--ops does not know the types in {}, and reads a value that fits 32 bits as an int, since {}",
            object.file_name(), problem));
}

}  // namespace perfregion::planner
