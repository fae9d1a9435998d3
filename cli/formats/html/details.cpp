#include "cli/formats/html/details.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/formats/json_writer.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/text.hpp"
#include "cli/report/report.hpp"
#include "cli/report/selection.hpp"
#include "cli/report/series/bins.hpp"
#include "cli/report/series/summary.hpp"

namespace perfregion::html {
namespace {

// These bound the page's size, whatever the run's.
constexpr size_t kMostChartedRegions = 500;
constexpr size_t kMostPointsInAChart = 400;
constexpr size_t kMostPointsInAPage = 200000;
constexpr size_t kMostThreadBars = 12;
// A bin then spans at least one of the recording's buckets.
constexpr double kBucketFactor = 1.19;

Json json_bins(const Bins& bins) {
    return json_list(bins.bins(), [](const Bins::Bin& bin) { return Json{bin.low, bin.high, bin.calls}; });
}

// With the distribution. False if there is none.
bool add_series(const Report::Region& region, size_t event, size_t most_points, Json& entry) {
    std::vector<uint64_t> values = series_values(region, event);
    if (values.empty()) return false;
    const auto [min, max] = std::ranges::minmax(values);
    Bins bins(min, max, 1);
    for (const uint64_t value : values) bins.add(value, 1);
    entry["bins"] = json_bins(bins);
    const SeriesSummary summary = summarize_values(std::move(values), most_points).value_or(SeriesSummary{});
    Json& series =
        entry["series"] = {{"calls", summary.calls}, {"median", summary.median}, {"p99", summary.p99}};
    if (summary.cold) series["cold"] = {{"first", summary.cold->first}, {"usual", summary.cold->usual}};
    series["points"] = json_list(summary.points, [](const SeriesPoint& point) {
        return Json{point.min, json_number(std::round(point.mean * 1e6) / 1e6), point.max};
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
    Json entry{{"status", name_of(count.status)},
               {"reason", as_printable(report.reason_for(count, event))},
               {"value", or_null(count.value)},
               {"self", or_null(count.self)},
               {"uncertainty", or_null(count.uncertainty)},
               {"min", or_null(count.min)},
               {"median", or_null(count.median)},
               {"max", or_null(count.max)}};
    if (!count.value) return entry;
    if (!add_series(region, event, most_points, entry) && count.median && count.min && count.max) {
        Bins bins(*count.min, *count.max, kBucketFactor);
        for (const auto point : count.distribution.points()) bins.add(point.value, point.calls);
        entry["bins"] = json_bins(bins);
    }
    add_threads(report, region, event, entry);
    return entry;
}

}  // namespace

void write_details(const Report& report, Output& out) {
    std::vector<size_t> charted = report.order;
    std::ranges::stable_sort(charted, std::greater{}, [&](size_t index) {
        return score_of(report.sort_key, report.regions[index].figures);
    });
    charted.resize(std::min(charted.size(), kMostChartedRegions));
    const size_t charts = std::max<size_t>(charted.size(), 1) * report.events.size();
    const size_t most_points = std::min(kMostPointsInAPage / charts, kMostPointsInAChart);
    const auto json_event = [](const ReportedEvent& event) {
        return Json{{"name", as_printable(event.name)}, {"duration", event.is_duration()}};
    };
    const auto json_region = [&](size_t index) {
        const Report::Region& region = report.regions[index];
        if (!region.figures.entered() || std::ranges::count(charted, index) == 0) return Json();
        Json entry{{"dropped", region.series_dropped}};
        for (size_t event = 0; event < report.events.size(); ++event)
            entry["counts"].push_back(json_count(report, region, event, most_points));
        return entry;
    };
    const Json details{{"series", report.has_series},
                       {"charted", kMostChartedRegions},
                       {"events", json_list(report.events, json_event)},
                       {"regions", json_list(report.order, json_region)}};
    // Without a `<`, no text can end the script element.
    for (const char byte : details.dump())
        out << (byte == '<' ? std::string_view("\\u003c") : std::string_view(&byte, 1));
}

}  // namespace perfregion::html
