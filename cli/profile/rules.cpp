#include "cli/profile/rules.hpp"

#include <fmt/format.h>

#include "cli/profile/saturating.hpp"
#include "common/values/lists.hpp"

namespace perfregion {
namespace {

// The regions that were thinned alike.
struct Thinned {
    uint64_t skipped_calls = 0;
    std::vector<std::string_view> names;
};

std::string how_thinned(Thinning thinning) {
    std::string how;
    if (thinning.skip != 0)
        how = fmt::format("the first {} left out",
                          thinning.skip == 1 ? "call was" : fmt::format("{} calls were", thinning.skip));
    if (thinning.every > 1)
        how += fmt::format("{}one call in {} was measured", how.empty() ? "" : ", and then ", thinning.every);
    return how;
}

std::string where_thinned(const std::vector<std::string_view>& names) {
    if (names.size() == 1) return fmt::format("in \"{}\", ", names[0]);
    if (names.size() == 2) return fmt::format("in \"{}\" and \"{}\", ", names[0], names[1]);
    return fmt::format("in \"{}\" and {} others, ", names[0], names.size() - 1);
}

}  // namespace

void RuleCollector::add(const recorded::Process& process, RunFacts& profile) {
    widen(profile.thinning, process.default_thinning());
    for (const recorded::Rule& rule : process.rules) was_used_.try_emplace({rule.option, rule.text}, false);
    for (const recorded::Name& name : process.names) {
        for (const size_t number : name.rules.by_option) {
            if (number == 0 || number > process.rules.size()) continue;
            const recorded::Rule& rule = process.rules[number - 1];
            was_used_[{rule.option, rule.text}] = true;
            if (thins(rule.option))
                widen(profile.ruled_thinnings[{name.text, name.origin}], process.thinning_of(name));
        }
    }
    for (const recorded::Node& node : process.nodes) {
        const recorded::Name& name = process.names[node.name];
        if (node.skipped_calls != 0) add_to(skipped_calls_[{name.text, name.origin}], node.skipped_calls);
    }
}

std::vector<Warning> RuleCollector::warnings(const RunFacts& profile) const {
    std::map<Thinning, Thinned> by_thinning;
    for (const auto& [region, calls] : skipped_calls_) {
        Thinned& thinned = by_thinning[profile.thinning_of(region)];
        add_to(thinned.skipped_calls, calls);
        thinned.names.push_back(region.first);
    }
    std::vector<Warning> warnings;
    warnings.reserve(by_thinning.size());
    for (const auto& [thinning, thinned] : by_thinning) {
        warnings.push_back(
            {"sampled", fmt::format("{}{}, on each path and thread: no total has the {} skipped",
                                    profile.ruled_thinnings.empty() ? "" : where_thinned(thinned.names),
                                    how_thinned(thinning), thinned.skipped_calls)});
    }
    for (const auto& [rule, was_used] : was_used_) {
        if (was_used || profile.running) continue;
        const auto& [option, text] = rule;
        const bool may_be_meant_as_several = is_list(text.substr(0, text.rfind('=')));
        warnings.push_back(
            {"no-match",
             fmt::format("{} {} applies to nothing: its pattern matches no {}, or a later one overrides it; "
                         "{}",
                         flag_of(option), in_quotes(text).view(),
                         thins(option) ? "region that was entered" : "hooked function that was called",
                         may_be_meant_as_several ? "for several regions, give each its value, as in a=2,b=2"
                                                 : "compare it with the names in this report")});
    }
    return warnings;
}

}  // namespace perfregion
