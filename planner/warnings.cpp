#include "planner/warnings.hpp"

#include <fmt/core.h>

#include "binary/names/quoted.hpp"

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
        const std::string name = in_message(target->match->region);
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

}  // namespace

void warn_of_targets(const binary::Object& object, std::span<const binary::Pattern> patterns,
                     std::span<const Target> targets, PlanWriter& writer) {
    std::vector<std::vector<const Target*>> by_pattern(patterns.size());
    for (const Target& target : targets) by_pattern[target.pattern].push_back(&target);
    for (size_t i = 0; i < patterns.size(); ++i) warn_of_refusals(object, patterns[i], by_pattern[i], writer);
}

}  // namespace perfregion::planner
