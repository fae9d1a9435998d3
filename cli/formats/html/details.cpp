#include "cli/formats/html/details.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/formats/chain_text.hpp"
#include "cli/formats/json_series.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/report/figures.hpp"
#include "cli/report/series/bins.hpp"
#include "cli/report/series/summary.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion::html {
namespace {

// These bound the page's size, whatever the run's.
constexpr size_t kMostChartedRegions = 500;
constexpr size_t kMostPointsInAChart = 400;
constexpr size_t kMostPointsInAPage = 200000;
constexpr size_t kMostThreadBars = 12;
// A bin then spans at least one of the recording's buckets.
constexpr double kBucketFactor = 1.19;

// Without a `<`, no text can end the script element.
std::string script_string(std::string_view text) {
    std::string safe;
    for (const char byte : json_string(as_printable(text)))
        safe += byte == '<' ? std::string_view("\\u003c") : std::string_view(&byte, 1);
    return safe;
}

std::string number_or_null(std::optional<uint64_t> number) {
    return number ? std::to_string(*number) : "null";
}

// Those that took the most time, or else had the most calls.
std::vector<bool> charted_regions(const Profile& profile) {
    std::vector<size_t> ranked = profile.tree_order;
    std::ranges::stable_sort(ranked, std::greater{}, [&](size_t index) {
        const Tally& tally = profile.regions[index].tally;
        return std::pair(tally.events.empty() ? 0 : tally.events[kTimeEvent].net, tally.calls);
    });
    ranked.resize(std::min(ranked.size(), kMostChartedRegions));
    std::vector<bool> charted(profile.regions.size());
    for (const size_t index : ranked) charted[index] = true;
    return charted;
}

class DetailWriter {
public:
    DetailWriter(const Profile& profile, Output& out) : profile_(profile), out_(out) {
        const size_t charts =
            std::clamp<size_t>(profile.tree_order.size(), 1, kMostChartedRegions) * profile.events.size();
        points_ = std::min(kMostPointsInAPage / charts, kMostPointsInAChart);
    }

    void write() {
        out_ << fmt::format("{{\"series\":{},\"charted\":{},\"events\":", profile_.has_series,
                            kMostChartedRegions);
        write_list(profile_.events, [&](const ReportedEvent& event) {
            out_ << fmt::format(R"({{"name":{},"duration":{}}})", script_string(event.name),
                                event.nature == layout::Nature::duration);
        });
        out_ << ",\"regions\":";
        const std::vector<bool> charted = charted_regions(profile_);
        write_list(profile_.tree_order, [&](size_t index) {
            if (charted[index] && profile_.regions[index].tally.entered())
                return write_region(profile_.regions[index]);
            out_ << "null";
        });
        out_ << "}";
    }

private:
    template <class Items, class WriteItem>
    void write_list(const Items& items, const WriteItem& write_item) {
        std::string_view separator;
        out_ << "[";
        for (const auto& item : items) {
            out_ << std::exchange(separator, ",");
            write_item(item);
        }
        out_ << "]";
    }

    void write_region(const Region& region) {
        const std::string chain = region.chain ? text_of(profile_.chains[*region.chain], false) : "";
        out_ << fmt::format("\n{{\"chain\":{},\"dropped\":{},\"counts\":", script_string(chain),
                            region.series_dropped);
        size_t event = 0;
        write_list(counts_of(profile_, region.tally),
                   [&](const Count& count) { write_count(region, event++, count); });
        out_ << "}";
    }

    void write_count(const Region& region, size_t event, const Count& count) {
        out_ << fmt::format(
            R"({{"status":"{}","reason":{},"value":{},"self":{},"uncertainty":{},"min":{},"median":{},"max":{})",
            name_of(count.status), script_string(count.reason), number_or_null(count.value),
            number_or_null(count.self), number_or_null(count.uncertainty), number_or_null(count.min),
            number_or_null(count.median), number_or_null(count.max));
        if (count.value) {
            if (!write_series(region, event) && count.median && count.min && count.max) {
                Bins bins(*count.min, *count.max, kBucketFactor);
                for (const auto point : region.tally.events[event].distribution.points())
                    bins.add(point.value, point.calls);
                write_bins(bins);
            }
            write_threads(region, event);
        }
        out_ << "}";
    }

    // With the distribution. False if there is none.
    bool write_series(const Region& region, size_t event) {
        std::vector<uint64_t> values = series_values(region, event);
        if (values.empty()) return false;
        const auto [min, max] = std::ranges::minmax(values);
        Bins bins(min, max, 1);
        for (const uint64_t value : values) bins.add(value, 1);
        write_bins(bins);

        const SeriesSummary series = summarize_values(std::move(values), points_).value_or(SeriesSummary{});
        out_ << fmt::format(R"(,"series":{{"calls":{},"median":{},"p99":{},)", series.calls, series.median,
                            series.p99);
        if (series.cold)
            out_ << fmt::format(R"("cold":{{"first":{},"usual":{}}},)", series.cold->first,
                                series.cold->usual);
        out_ << "\"points\":";
        write_list(series.points, [&](const SeriesPoint& point) {
            out_ << fmt::format("[{},{:.6g},{}]", point.min, point.mean, point.max);
        });
        out_ << "}";
        return true;
    }

    void write_bins(const Bins& bins) {
        out_ << ",\"bins\":";
        write_list(bins.bins(), [&](const Bins::Bin& bin) {
            out_ << fmt::format("[{},{},{}]", bin.low, bin.high, bin.calls);
        });
    }

    // Of too many threads, the busiest and the idlest.
    void write_threads(const Region& region, size_t event) {
        if (region.per_thread.size() < 2) return;
        std::vector<std::pair<std::optional<uint64_t>, const Part*>> bars;
        for (const Part& part : region.per_thread)
            bars.emplace_back(count_of(profile_, part.tally, event).value, &part);
        std::ranges::sort(bars, std::greater{});
        if (bars.size() > kMostThreadBars)
            bars.erase(bars.begin() + kMostThreadBars / 2, bars.end() - kMostThreadBars / 2);

        if (const auto imbalance = imbalance_of(profile_, region.per_thread, event))
            out_ << fmt::format(",\"imbalance\":{}", *imbalance);
        out_ << fmt::format(R"(,"thread_count":{},"threads":)", region.per_thread.size());
        write_list(bars, [&](const auto& bar) {
            const ProfiledThread& thread = profile_.threads[bar.second->owner];
            out_ << fmt::format(
                R"({{"name":{},"id":{},"calls":{},"value":{}}})",
                script_string(place_prefix(profile_, profile_.processes[thread.process].place) + thread.name),
                thread.tid, bar.second->tally.calls, number_or_null(bar.first));
        });
    }

    const Profile& profile_;
    Output& out_;
    size_t points_;
};

}  // namespace

void write_details(const Profile& profile, Output& out) { DetailWriter(profile, out).write(); }

}  // namespace perfregion::html
