#include "cli/report/selection.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "cli/report/metrics.hpp"
#include "cli/report/tree_order.hpp"

namespace perfregion {
namespace {

// Larger ones come first. Empty for the key `name`.
using Score = std::function<std::optional<double>(const Tally&)>;

// Time, unless it was not counted.
size_t first_available_event(const Profile& profile) {
    const auto found = std::ranges::find(profile.events, true, &ReportedEvent::available);
    return found == profile.events.end() ? kTimeEvent : found - profile.events.begin();
}

Score score_for(const Profile& profile, const std::string& key) {
    if (key == "name") return {};
    if (key == "calls") return [](const Tally& tally) { return static_cast<double>(tally.calls); };
    if (key == "ops") return [](const Tally& tally) { return static_cast<double>(tally.ops); };
    if (key == "self") {
        return [&profile, event = first_available_event(profile)](const Tally& tally) {
            return std::optional<double>(count_of(profile, tally, event).self);
        };
    }
    std::string keys = "name, calls, ops, self";
    for (const ReportedEvent& event : profile.events) {
        if (event.available) keys += ", " + event.name;
    }
    for (const Metric& metric : metrics_of(profile)) {
        keys += ", " + metric.key;
        if (metric.key != key) continue;
        return [&profile, metric](const Tally& tally) {
            const auto result = evaluate(metric, counts_of(profile, tally));
            return result ? std::optional(result->value) : std::nullopt;
        };
    }
    const std::optional<size_t> event = event_called(profile.events, key);
    if (!event || !profile.events[*event].available)
        throw std::runtime_error(fmt::format("cannot sort by '{}': this recording has {}", key, keys));
    return [&profile, event = *event](const Tally& tally) {
        return std::optional<double>(count_of(profile, tally, event).value);
    };
}

bool passes_filter(const std::string& name, const std::optional<std::string>& filter) {
    return !filter || name.find(*filter) != std::string::npos ||
           fnmatch(filter->c_str(), name.c_str(), 0) == 0;
}

void drop_figures(Region& region) {
    Region bare;
    bare.name = region.name;
    bare.origin = region.origin;
    bare.chain = region.chain;
    bare.parent = region.parent;
    bare.depth = region.depth;
    region = std::move(bare);
}

// Returns the new tree order.
std::vector<size_t> select_among(std::vector<Region>& regions, const std::vector<std::string>& names,
                                 const Selection& selection, const Score& score) {
    std::vector<double> scores(regions.size(), -HUGE_VAL);
    std::vector<size_t> kept;
    for (size_t i = 0; i < regions.size(); ++i) {
        if (!regions[i].tally.entered()) continue;
        if (!passes_filter(names[regions[i].name], selection.filter)) {
            drop_figures(regions[i]);
            continue;
        }
        kept.push_back(i);
        if (score) scores[i] = score(regions[i].tally).value_or(-HUGE_VAL);
    }
    const auto precedes = [&](size_t a, size_t b) {
        return score ? scores[a] > scores[b] : names[regions[a].name] < names[regions[b].name];
    };
    if (!selection.sort && !selection.top) return tree_order_of(regions);
    std::ranges::stable_sort(kept, precedes);
    for (size_t rank = selection.top.value_or(kept.size()); rank < kept.size(); ++rank) {
        drop_figures(regions[kept[rank]]);
        scores[kept[rank]] = -HUGE_VAL;
    }
    // An ancestor without figures stands where its best descendant would.
    for (size_t i = regions.size(); i-- > 0;) {
        const auto parent = regions[i].parent;
        if (parent && !regions[*parent].tally.entered())
            scores[*parent] = std::max(scores[*parent], scores[i]);
    }
    return tree_order_of(regions, precedes);
}

size_t entered_among(const std::vector<Region>& regions) {
    return std::ranges::count_if(regions, [](const Region& region) { return region.tally.entered(); });
}

}  // namespace

void select_regions(Profile& profile, const Selection& selection) {
    if (!selection.sort && !selection.filter && !selection.top) return;
    const Score score =
        score_for(profile, selection.sort.value_or(profile.events[first_available_event(profile)].name));
    const std::vector<Region>& paths = profile.sums.empty() ? profile.regions : profile.sums;
    const size_t before = entered_among(paths);
    profile.tree_order = select_among(profile.regions, profile.names, selection, score);
    profile.sums_order = select_among(profile.sums, profile.names, selection, score);
    profile.hidden_regions = before - entered_among(paths);
    if (selection.filter && before != 0 && profile.tree_order.empty())
        profile.warnings.push_back({"no-match", fmt::format("no region matches '{}'", *selection.filter)});
}

}  // namespace perfregion
