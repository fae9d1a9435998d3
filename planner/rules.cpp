#include "planner/rules.hpp"

#include <algorithm>

namespace perfregion::planner {
namespace {

constexpr std::string_view kLapPrefix = layout::traits_of(layout::Origin::lap).prefix;

bool is_only_for_laps(const Rule& rule) {
    return rule.pattern.starts_with(kLapPrefix) && !rule.pattern.starts_with("lap::");
}

bool has_function(const binary::Matches& matches, const binary::Function& function) {
    const auto address_of = [](const binary::Match& match) { return match.function.address; };
    return std::ranges::binary_search(matches, function.address, {}, address_of);
}

bool applies(const Rule& rule, const binary::Matches& matches, const Target& target) {
    if (is_only_for_laps(rule) && target.origin != layout::Origin::lap) return false;
    return has_function(matches, target.match->function) || rule.names(target.region(), target.origin);
}

void adopt(const Rule& rule, Target& target) {
    // A lap lasts until the next call, whatever its arguments.
    if (rule.option == Option::split && target.origin == layout::Origin::lap) return;
    target.rules[rule.option] = rule.number;
    if (rule.option == Option::ops) target.ops.source = rule.source;
    if (rule.option == Option::split) target.split.source = rule.source;
}

}  // namespace

void apply_rules(const binary::Object& object, const Rules& rules, std::span<Target> targets) {
    for (const Option option : layout::kOptions) {
        for (Target& target : targets) adopt(rules.default_of(option), target);
    }
    if (targets.empty() || rules.size() == 0) return;
    std::vector<binary::Pattern> patterns;
    rules.for_each([&](const Rule& rule) {
        patterns.emplace_back(after_chars(rule.pattern, is_only_for_laps(rule) ? kLapPrefix.size() : 0));
    });
    const std::vector<binary::Matches> found = binary::Search(std::move(patterns)).look_in(object);
    rules.for_each([&](const Rule& rule) {
        for (Target& target : targets) {
            if (applies(rule, found[rule.number - 1], target)) adopt(rule, target);
        }
    });
}

}  // namespace perfregion::planner
