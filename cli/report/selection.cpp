#include "cli/report/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "cli/report/builtin_metrics.hpp"
#include "cli/report/tree_order.hpp"
#include "common/base/nearest.hpp"
#include "common/values/lists.hpp"

namespace perfregion {
namespace {

using Kind = SortKey::Kind;

constexpr std::pair<std::string_view, Kind> kPlainKeys[] = {{"name", Kind::name}, {"calls", Kind::calls},
                                                            {"ops", Kind::ops},   {"total", Kind::total},
                                                            {"self", Kind::self}, {"elapsed", Kind::elapsed}};

SortKey sort_key_named(const Report& report, const std::string& name) {
    std::vector<std::string_view> names;
    std::vector<SortKey> keys;
    const auto add = [&](std::string_view text, const SortKey& key) {
        names.push_back(text);
        keys.push_back(key);
    };
    for (const auto& [text, kind] : kPlainKeys) {
        if (kind != Kind::elapsed || report.events[kTimeEvent].available)
            add(text, {kind, report.sort_key.event});
    }
    for (size_t i = 0; i < report.metrics.size(); ++i)
        add(report.metrics[i].key, {Kind::metric, report.sort_key.event, i});
    if (const auto exact = std::ranges::find(names, name); exact != names.end())
        return keys[exact - names.begin()];
    const std::optional<size_t> event = event_called(report.events, name);
    if (event && report.events[*event].available) return {Kind::total, *event};

    for (size_t i = 0; i < report.events.size(); ++i) {
        if (report.events[i].available) add(report.events[i].name, {Kind::total, i});
    }
    NearestName nearest(trimmed(name));
    for (size_t i = 0; i < names.size(); ++i) {
        if (equal_ignoring_case(trimmed(name), names[i])) return keys[i];
        if (!event) nearest.offer(names[i]);
    }
    throw std::runtime_error(fmt::format("cannot sort by '{}': this run has {}{}", name,
                                         fmt::join(names, ", "), nearest.question().view()));
}

// Which of the regions that were entered pass the filter.
std::vector<bool> regions_passing(Report& report, const std::optional<std::string>& filter) {
    const std::vector<Report::Region>& regions = report.regions;
    std::vector<bool> passes(regions.size(), !filter);
    const auto was_entered = [](const Report::Region& region) { return region.figures.entered(); };
    if (!filter || std::ranges::none_of(regions, was_entered)) return passes;
    const auto pass = [&](const std::string& text) {
        bool found = false;
        for (size_t i = 0; i < regions.size(); ++i) {
            const std::string& name = regions[i].name;
            if (was_entered(regions[i]) && (name.find(text) != std::string::npos || matches_glob(name, text)))
                passes[i] = found = true;
        }
        return found;
    };
    for (const std::string& unmatched : apply_filter(*filter, pass))
        report.warnings.push_back({"no-match", fmt::format("no region matches '{}'", unmatched)});
    return passes;
}

}  // namespace

std::vector<std::string> apply_filter(const std::string& filter,
                                      const std::function<bool(const std::string&)>& pass) {
    if (pass(filter)) return {};
    std::vector<std::string> items;
    if (is_list(filter) || trimmed(filter) != filter)
        for_each_item(filter, [&](std::string_view item) { items.emplace_back(item); });
    if (items.empty()) return {filter};
    std::erase_if(items, pass);
    return items;
}

bool matches_glob(const std::string& text, const std::string& glob) {
    return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

double score_of(const SortKey& key, const Figures& figures) {
    if (!figures.entered()) return -HUGE_VAL;
    const auto known = [](Amount amount) { return amount ? static_cast<double>(*amount) : -HUGE_VAL; };
    switch (key.kind) {
    case Kind::self: return known(figures.counts[key.event].least_self);
    case Kind::calls: return known(figures.calls);
    case Kind::ops: return known(figures.ops);
    case Kind::elapsed: return known(figures.elapsed);
    case Kind::metric: return figures.metrics[key.metric].value_or(MetricValue{-HUGE_VAL}).value;
    default: break;
    }
    const double skipped = key.allows_for_skipped ? static_cast<double>(figures.skipped_calls) : 0;
    return known(figures.counts[key.event].value) *
           (1 + skipped / std::max(1.0, static_cast<double>(figures.calls)));
}

void check_sort_key(const std::string& key, std::span<const ReportedEvent> events,
                    std::span<const MetricDefinition> metrics) {
    Report foreseen;
    foreseen.events.assign(events.begin(), events.end());
    foreseen.metrics = builtin_metrics(foreseen);
    add_metrics(foreseen, metrics);
    sort_key_named(foreseen, key);
}

void select_regions(Report& report, const Selection& selection) {
    if (selection.sort) report.sort_key = sort_key_named(report, *selection.sort);
    report.sort_key.allows_for_skipped = !selection.sort && !selection.top;
    report.has_top = selection.top.has_value();
    std::vector<Report::Region>& regions = report.regions;
    const auto hide = [&](size_t index) {
        regions[index].figures = {};
        regions[index].parts.clear();
        ++report.hidden_regions;
    };
    const std::vector<bool> passes = regions_passing(report, selection.filter);
    std::vector<size_t> kept;
    std::vector<double> scores(regions.size(), -HUGE_VAL);
    for (size_t i = 0; i < regions.size(); ++i) {
        if (!regions[i].figures.entered()) continue;
        if (!passes[i]) {
            hide(i);
        } else {
            kept.push_back(i);
            scores[i] = score_of(report.sort_key, regions[i].figures);
        }
    }
    if (!selection.sort && !selection.top && !selection.costliest_first) {
        report.order = tree_order_of(regions);
        return;
    }

    const auto precedes = [&](size_t a, size_t b) {
        return report.sort_key.kind == Kind::name ? regions[a].name < regions[b].name : scores[a] > scores[b];
    };
    if (selection.top) std::ranges::stable_sort(kept, precedes);
    for (size_t rank = selection.top.value_or(kept.size()); rank < kept.size(); ++rank) {
        hide(kept[rank]);
        scores[kept[rank]] = -HUGE_VAL;
    }
    // An ancestor without counts stands where its best descendant would.
    for (size_t i = regions.size(); i-- > 0;) {
        const auto parent = regions[i].parent;
        if (parent && regions[*parent].figures.calls == 0)
            scores[*parent] = std::max(scores[*parent], scores[i]);
    }
    report.order = tree_order_of(regions, precedes);
}

}  // namespace perfregion
