#include "cli/report/series/summary.hpp"

#include <algorithm>

#include "cli/report/series/calls.hpp"

namespace perfregion {
namespace {

// A first call is cold if it is this many times the usual one, and dearer than 99% of the later ones.
constexpr uint64_t kColdRatio = 2;
constexpr size_t kLeastLaterCalls = 3;

std::vector<SeriesPoint> points_of(std::span<const uint64_t> values, size_t count) {
    std::vector<SeriesPoint> points;
    for (size_t i = 0; i < count; ++i) {
        const size_t first = i * values.size() / count;
        const size_t size = (i + 1) * values.size() / count - first;
        SeriesPoint point{UINT64_MAX, 0, 0};
        for (const uint64_t value : values.subspan(first, size)) {
            point.min = std::min(point.min, value);
            point.max = std::max(point.max, value);
            point.mean += static_cast<double>(value);
        }
        point.mean /= static_cast<double>(size);
        points.push_back(point);
    }
    return points;
}

// These reorder the values. An even number has its median midway, as in the totals.
uint64_t median_of(std::span<uint64_t> values) {
    const auto upper = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), upper, values.end());
    if (values.size() % 2 != 0) return *upper;
    return *upper - (*upper - *std::max_element(values.begin(), upper)) / 2;
}

// The least value that 99% of the calls do not exceed.
uint64_t p99_of(std::span<uint64_t> values) {
    const auto place = values.end() - 1 - static_cast<ptrdiff_t>(values.size() / 100);
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

std::optional<ColdStart> cold_start_of(std::span<uint64_t> values) {
    const uint64_t first = values.front();
    const std::span<uint64_t> later = values.subspan(1);
    if (later.size() < kLeastLaterCalls || first <= p99_of(later)) return std::nullopt;
    const uint64_t usual = median_of(later);
    if (first / kColdRatio < usual) return std::nullopt;
    if (usual == 0) return ColdStart{first, 0, std::nullopt};
    return ColdStart{first, usual, static_cast<double>(first) / static_cast<double>(usual)};
}

std::vector<uint64_t> series_values(const TreeNode& region, size_t event) {
    std::vector<uint64_t> values;
    values.reserve(calls_in(region.series));
    for (CallsInOrder calls(region.series); calls.next();) {
        if (const auto value = calls.value(event)) values.push_back(*value);
    }
    return values;
}

}  // namespace

std::optional<SeriesSummary> summarize_series(const TreeNode& region, size_t event, size_t most_points) {
    return summarize_values(series_values(region, event), most_points);
}

std::optional<SeriesSummary> summarize_values(std::vector<uint64_t> values, size_t most_points) {
    if (values.empty()) return std::nullopt;
    SeriesSummary summary;
    summary.calls = values.size();
    summary.points = points_of(values, std::min(most_points, values.size()));
    summary.cold = cold_start_of(values);
    summary.median = median_of(values);
    summary.p99 = p99_of(values);
    return summary;
}

}  // namespace perfregion
