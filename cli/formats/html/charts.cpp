#include "cli/formats/html/charts.hpp"

#include <algorithm>

#include "cli/formats/json_writer.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/text.hpp"
#include "cli/report/report.hpp"
#include "cli/report/selection.hpp"
#include "cli/report/series/bins.hpp"
#include "cli/report/series/summary.hpp"
#include "cli/report/series/timeline.hpp"

namespace perfregion::html {
namespace {

// These bound the page's size, whatever the run's.
constexpr size_t kMostChartedRegions = 500;
constexpr size_t kMostPointsInAChart = 400;
constexpr size_t kMostPointsInAView = 50000;
constexpr size_t kMostThreadBars = 12;
// A bin then spans at least one of the recording's buckets.
constexpr double kBucketFactor = 1.19;

Json json_bins(const Bins& bins) {
    return json_list(bins.bins(), [](const Bins::Bin& bin) { return Json{bin.low, bin.high, bin.calls}; });
}

Json json_calls(const std::vector<Timeline::Call>& calls) {
    return json_list(calls, [](const Timeline::Call& call) {
        return Json{call.number, call.start_ns, call.value};
    });
}

// With the distribution. False if there is none.
bool add_series(const Report::Region& region, size_t event, size_t most_points, Json& entry) {
    Timeline timeline = timeline_of(region, event);
    std::vector<uint64_t>& values = timeline.values;
    if (values.empty()) return false;
    const auto [min, max] = std::ranges::minmax(values);
    Bins bins(min, max, 1);
    for (const uint64_t value : values) bins.add(value, 1);
    entry["bins"] = json_bins(bins);
    const SeriesSummary summary = summarize_values(std::move(values), most_points).value_or(SeriesSummary{});
    Json& series = entry["series"] = {{"calls", summary.calls},
                                      {"median", summary.median},
                                      {"dropped", region.series_dropped},
                                      {"ticks", json_calls(timeline.ticks)},
                                      {"greatest", json_calls(timeline.greatest)}};
    if (summary.cold) series["cold"] = {{"first", summary.cold->first}, {"usual", summary.cold->usual}};
    series["points"] = json_list(summary.points, [](const SeriesPoint& point) {
        const double precision = point.mean < 100 ? 1000 : 1;
        return Json{point.min, json_number(std::round(point.mean * precision) / precision), point.max};
    });
    return true;
}

// Of too many threads, the busiest and the idlest.
void add_threads(const Report& report, const Report::Region& region, size_t event, Json& entry) {
    const auto parts = region.parts_by(Key::thread);
    if (parts.size() < 2) return;
    std::vector<const Report::Region::Part*> bars;
    for (const auto& part : parts) bars.push_back(&part);
    std::ranges::sort(bars, std::greater{},
                      [&](const auto* part) { return part->figures.counts[event].value; });
    if (bars.size() > kMostThreadBars)
        bars.erase(bars.begin() + kMostThreadBars / 2, bars.end() - kMostThreadBars / 2);
    if (const auto imbalance = imbalance_of(parts, event)) entry["imbalance"] = *imbalance;
    entry["thread_count"] = parts.size();
    entry["threads"] = json_list(bars, [&](const auto* part) {
        const ProfiledThread& thread = report.threads[part->owner];
        return Json{{"name", as_printable(place_prefix(report, report.processes[thread.process].place) +
                                          thread.name)},
                    {"id", thread.tid},
                    {"calls", part->figures.calls},
                    {"value", or_null(part->figures.counts[event].value)}};
    });
}

Json json_count(const Report& report, const Report::Region& region, size_t event, size_t most_points) {
    const Count& count = region.figures.counts[event];
    Json entry = Json::object();
    if (!count.value) return entry;
    add_threads(report, region, event, entry);
    if (region.figures.calls < 2) return entry;
    if (!add_series(region, event, most_points, entry) && count.median && count.min && count.max) {
        Bins bins(*count.min, *count.max, kBucketFactor);
        for (const auto point : count.distribution.points()) bins.add(point.value, point.calls);
        entry["bins"] = json_bins(bins);
    }
    return entry;
}

}  // namespace

Json json_charts(const Report& report, std::vector<size_t> regions) {
    std::ranges::stable_sort(regions, std::greater{}, [&](size_t index) {
        return score_of(report.sort_key, report.regions[index].figures);
    });
    regions.resize(std::min(regions.size(), kMostChartedRegions));
    const size_t count = std::max<size_t>(regions.size(), 1) * report.events.size();
    const size_t most_points = std::clamp<size_t>(kMostPointsInAView / count, 1, kMostPointsInAChart);
    Json charts = Json::object();
    for (const size_t index : regions) {
        Json& by_event = charts[std::to_string(index)];
        for (size_t event = 0; event < report.events.size(); ++event)
            by_event.push_back(json_count(report, report.regions[index], event, most_points));
    }
    return charts;
}

}  // namespace perfregion::html
