#include "cli/report/report.hpp"

#include <fmt/format.h>

#include <utility>

#include "cli/profile/saturating.hpp"
#include "cli/report/builtin_metrics.hpp"
#include "cli/report/tree_order.hpp"

namespace perfregion {
namespace {

Count count_of(const RunFacts& run, Tally& tally, size_t event) {
    Count count;
    static_cast<Coverage&>(count) = coverage_in(run, tally, event);
    const RunReading extent = extent_of(tally, event);
    const size_t runs =
        event < tally.events.size() ? std::max<size_t>(tally.events[event].runs.size(), 1) : 1;
    count.calls = static_cast<double>(extent.calls) / static_cast<double>(runs);
    count.ops = static_cast<double>(extent.ops) / static_cast<double>(runs);
    if (!has_value(count.status)) return count;

    EventTally& sums = tally.events[event];
    count.value = at_least_zero(sums.net);
    count.raw = at_least_zero(sums.raw);
    const bool lacks_calls = tally.has_children && !is_complete(count.status);
    if (sums.children_known && !lacks_calls)
        count.least_self = *count.value - std::min(*count.value, at_least_zero(sums.children));
    if (!tally.children_stick_out) count.self = count.least_self;
    for (size_t i = 0; runs > 1 && i < runs; ++i) count.runs.emplace_back(sums.runs[i].value);
    if (sums.gaps.scaled || sums.gaps.core_type || sums.min > sums.max) return count;
    count.min = at_least_zero(sums.min);
    count.max = at_least_zero(sums.max);
    if (sums.values_lost) return count;
    count.median = sums.distribution.percentile(0.5);
    count.p99 = sums.distribution.percentile(0.99);
    if (run.breakdown.distributions) count.distribution = std::move(sums.distribution);
    return count;
}

// The tally's memory is free when this returns.
Figures figures_of(const Report& report, Tally tally, bool is_whole_process) {
    Figures figures;
    static_cast<CallCounts&>(figures) = tally;
    figures.counts.reserve(report.events.size());
    for (size_t event = 0; event < report.events.size(); ++event) {
        Count& count = figures.counts.emplace_back(count_of(report, tally, event));
        if (!count.value) continue;
        judge(figures, event,
              report.is_simulated() ? static_cast<double>(simulated_floor(report.events[event].nature))
                                    : tally.events[event].uncertainty);
        if (!report.program || is_whole_process || tally.skipped_calls != 0) continue;
        const Count& all = report.program->counts[event];
        if (is_complete(count.status) && is_complete(all.status) && all.value != 0)
            count.share = std::min(1.0, static_cast<double>(*count.value) / static_cast<double>(*all.value));
    }
    if (!is_whole_process && tally.by_thread.threads() != 0) figures.threads = tally.by_thread.threads();
    const Count& time = figures.counts[kTimeEvent];
    if (is_complete(time.status))
        figures.elapsed = std::min(*time.value, at_least_zero(tally.by_thread.elapsed()));
    return figures;
}

void add_recorded_metrics(Report& report) {
    for (const std::string& text : report.run.metrics) {
        try {
            add_metrics(report, std::vector{parse_metric(text)});
        } catch (const ExpressionError& error) {
            report.warnings.push_back({"damaged", std::string("a metric in the manifest: ") + error.what()});
        }
    }
}

}  // namespace

Report report_of(Profile profile) {
    Report report;
    static_cast<RunFacts&>(report) = std::move(static_cast<RunFacts&>(profile));
    if (profile.program) report.program = figures_of(report, std::move(*profile.program), true);
    report.regions.reserve(profile.regions.size());
    for (Profile::Region& summed : profile.regions) {
        Report::Region& region = report.regions.emplace_back();
        static_cast<TreeNode&>(region) = std::move(static_cast<TreeNode&>(summed));
        if (!summed.figures.entered()) continue;
        region.figures = figures_of(report, std::move(summed.figures), region.is_whole_process);
        region.figures.ranks = std::max<size_t>(region.over_ranks.entered(), 1);
        for (auto& [key, parts] : std::exchange(summed.parts, {})) {
            region.parts[key].reserve(parts.size());
            for (auto& part : parts)
                region.part(key, part.owner) =
                    figures_of(report, std::move(part.figures), region.is_whole_process);
        }
    }
    report.order = tree_order_of(report.regions);
    const auto counted = std::ranges::find(report.events, true, &ReportedEvent::available);
    if (counted != report.events.end()) report.sort_key.event = counted - report.events.begin();
    report.metrics = builtin_metrics(report);
    report.for_each_figures([&](Figures& figures) { evaluate(report.metrics, figures); });
    add_recorded_metrics(report);
    return report;
}

void add_metrics(Report& report, std::span<const MetricDefinition> definitions) {
    for (const MetricDefinition& definition : definitions) {
        const auto place =
            std::ranges::find(report.metrics, definition.name, &Metric::key) - report.metrics.begin();
        const bool replaces = place != std::ssize(report.metrics);
        if (replaces) report.metrics.erase(report.metrics.begin() + place);
        const Metric& metric = report.metrics.emplace_back(metric_of(definition, report.events));
        report.for_each_figures([&](Figures& figures) {
            if (replaces) figures.metrics.erase(figures.metrics.begin() + place);
            figures.metrics.push_back(value_of(metric, figures));
        });
        for (size_t i = 0; i < metric.inputs.size(); ++i) {
            if (metric.inputs[i].from != Metric::Input::From::nowhere) continue;
            report.warnings.push_back(
                {"metric",
                 fmt::format("the metric {} is empty, as the run did not count {}: add it to --events",
                             metric.key, metric.expression.names[i])});
        }
    }
}

Report regrouped(Report report, Grouping grouping) {
    const std::vector<Report::Region> regions = std::exchange(report.regions, {});
    const std::vector<CallChain> chains = report.chains;
    const std::vector<size_t> places =
        TreeIndex(report.regions, report.chains, grouping).place_all(regions, chains);
    for (size_t i = 0; i < regions.size(); ++i) {
        const bool is_recursive = grouping == Grouping::name &&
                                  repeats_an_ancestor(regions, places, i, [](const Report::Region& other) {
                                      return other.figures.calls;
                                  });
        const auto add_to_sum = [&](Figures& sum, const Figures& more) {
            add(sum, is_recursive ? as_recursive(more) : more);
        };
        Report::Region& sum = report.regions[places[i]];
        add_to_sum(sum.figures, regions[i].figures);
        add(sum.hot, regions[i].hot);
        if (regions[i].chain && grouping != Grouping::chain)
            add_to_sum(sum.part(Key::caller, regions[i].chain.value_or(0)), regions[i].figures);
        for (const auto& [key, parts] : regions[i].parts) {
            for (const auto& part : parts) add_to_sum(sum.part(key, part.owner), part.figures);
        }
    }
    for (Report::Region& region : report.regions) region.drop_idle_parts();
    report.breakdown.grouping = grouping;
    report.order = tree_order_of(report.regions);
    report.for_each_figures([&](Figures& figures) {
        if (figures.metrics.empty()) evaluate(report.metrics, figures);
    });
    return report;
}

HotByEvent hot_outside_regions(const Report& report) {
    if (report.hidden_regions != 0) return {};
    HotByEvent in_regions;
    for (const Report::Region& region : report.regions) {
        if (region.figures.entered()) add(in_regions, region.hot);
    }
    HotByEvent outside = report.hot;
    subtract(outside, in_regions);
    return outside;
}

std::optional<double> imbalance_of(std::span<const Report::Region::Part> parts, size_t event) {
    double sum = 0;
    double largest = 0;
    for (const auto& part : parts) {
        const Count& count = part.figures.counts[event];
        if (!is_complete(count.status)) return std::nullopt;
        sum += count.mean();
        largest = std::max(largest, count.mean());
    }
    if (sum == 0) return std::nullopt;
    return std::max(0.0, largest * static_cast<double>(parts.size()) / sum - 1);
}

}  // namespace perfregion
