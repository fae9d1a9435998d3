#include "planner/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "binary/names/quoted.hpp"
#include "binary/patching/boilerplate.hpp"
#include "binary/search/caveats.hpp"

namespace perfregion::planner {
namespace {

using binary::in_message;

using Targets = std::vector<const Target*>;

// How calls of a function are missed.
struct Shortfall {
    const char* kind;
    const char* of_one;
    const char* of_several;
};
constexpr Shortfall kRefused{"refused", "is not hooked", "are not hooked"};
constexpr Shortfall kPartlyHooked{"partly-hooked",
                                  "misses the calls from inside that file, as its entry cannot be patched",
                                  "miss the calls from inside that file"};

void warn_of_one(const binary::Object& object, const Target& target, const Shortfall& shortfall,
                 PlanWriter& writer) {
    writer.warn(shortfall.kind,
                fmt::format("{} in {} {}: {}", binary::function_in_message(target.match->region),
                            object.file_name(), shortfall.of_one, target.verdict.reason));
}

void warn_of_several(const binary::Object& object, const binary::Pattern& pattern, const Targets& targets,
                     const Shortfall& shortfall, PlanWriter& writer) {
    constexpr size_t kLongestExample = 40;
    const std::string_view first_reason = targets.front()->verdict.reason;
    const bool share_reason = std::ranges::all_of(
        targets, [&](const Target* target) { return target->verdict.reason == first_reason; });
    writer.warn(shortfall.kind,
                fmt::format("{} matches of {} in {} {}, such as {}: {}", targets.size(),
                            in_message(pattern.text()), object.file_name(), shortfall.of_several,
                            binary::function_in_message(targets.front()->match->region, kLongestExample),
                            share_reason ? first_reason : "`perfregion functions` says why"));
}

// A function that was named gets a line of its own. The other matches of a glob share one.
void warn_of_shortfall(const binary::Object& object, const binary::Pattern& pattern, const Targets& targets,
                       const Shortfall& shortfall, PlanWriter& writer) {
    constexpr size_t kMostNamed = 5;  // a name can fit many overloads and instances
    Targets rest;
    size_t named = 0;
    for (const Target* target : targets) {
        if (!target->is_named_exactly) {
            const bool is_meant =
                !is_boilerplate(object) && !binary::is_boilerplate(target->match->symbol->name());
            if (is_meant) rest.push_back(target);
        } else if (++named <= kMostNamed) {
            warn_of_one(object, *target, shortfall, writer);
        } else {
            rest.push_back(target);
        }
    }
    if (rest.size() == 1) warn_of_one(object, *rest.front(), shortfall, writer);
    if (rest.size() > 1) warn_of_several(object, pattern, rest, shortfall, writer);
}

void warn_of_refusals(const binary::Object& object, const binary::Pattern& pattern, const Targets& targets,
                      PlanWriter& writer) {
    Targets refused;
    Targets partly_hooked;
    for (const Target* target : targets) {
        if (target->is_refused()) {
            refused.push_back(target);
        } else if (target->verdict.misses_inner_calls) {
            partly_hooked.push_back(target);
        }
    }
    warn_of_shortfall(object, pattern, refused, kRefused, writer);
    warn_of_shortfall(object, pattern, partly_hooked, kPartlyHooked, writer);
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

void warn_of_unknown_types(const binary::Object& object, Option option, PlanWriter& writer) {
    const std::string& problem = object.debug_info().problem();
    if (problem.empty()) return;
    writer.warn(
        "symbols",
        fmt::format(
            "{} does not know the types in {}, and reads a value that fits 32 bits as an int, since {}",
            flag_of(option), object.file_name(), problem));
}

}  // namespace perfregion::planner
