#include "cli/report/selection.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <cmath>

#include "cli/report/tree_order.hpp"

#include "cli/report/builtin_metrics.hpp"

namespace perfregion {
namespace {

using Kind = SortKey::Kind;

constexpr std::pair<std::string_view, Kind> kPlainKeys[] = {{"name", Kind::name}, {"calls", Kind::calls},
                                                            {"ops", Kind::ops},   {"total", Kind::total},
                                                            {"self", Kind::self}, {"elapsed", Kind::elapsed}};

SortKey sort_key_named(const Report& report, const std::string& name) {
    std::string known;
    for (const auto& [text, kind] : kPlainKeys) {
        if (kind == Kind::elapsed && !report.events[kTimeEvent].available) continue;
        if (text == name) return {kind, report.sort_key.event};
        known.append(known.empty() ? "" : ", ").append(text);
    }
    for (const ReportedEvent& event : report.events) {
        if (event.available) known += ", " + event.name;
    }
    for (size_t i = 0; i < report.metrics.size(); ++i) {
        if (report.metrics[i].key == name) return {Kind::metric, report.sort_key.event, i};
        known += ", " + report.metrics[i].key;
    }
    const std::optional<size_t> event = event_called(report.events, name);
    if (!event || !report.events[*event].available)
        throw std::runtime_error(fmt::format("cannot sort by '{}': this run has {}", name, known));
    return {Kind::total, *event};
}

}  // namespace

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
    std::vector<size_t> kept;
    std::vector<double> scores(regions.size(), -HUGE_VAL);
    for (size_t i = 0; i < regions.size(); ++i) {
        if (!regions[i].figures.entered()) continue;
        const std::string& name = regions[i].name;
        if (selection.filter && name.find(*selection.filter) == name.npos &&
            !matches_glob(name, *selection.filter)) {
            hide(i);
        } else {
            kept.push_back(i);
            scores[i] = score_of(report.sort_key, regions[i].figures);
        }
    }
    if (kept.empty() && report.hidden_regions != 0)
        report.warnings.push_back(
            {"no-match", fmt::format("no region matches '{}'", selection.filter.value_or(""))});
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
