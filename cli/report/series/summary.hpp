// What one region's series says about one event, in a few figures.
#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "cli/profile/tree.hpp"

namespace perfregion {

// A first call that cost far more than the later ones.
struct ColdStart {
    uint64_t first = 0;
    uint64_t usual = 0;           // the median of the later calls
    std::optional<double> ratio;  // first / usual, unless `usual` is 0
};

// Consecutive calls, drawn as one point.
struct SeriesPoint {
    uint64_t min = 0;
    uint64_t max = 0;
    double mean = 0;
};

// The figures are exact, per call, and of the calls that were kept and counted.
struct SeriesSummary {
    uint64_t calls = 0;
    uint64_t median = 0;
    uint64_t p99 = 0;
    std::vector<SeriesPoint> points;  // in call order, each of an equal share of the calls
    std::optional<ColdStart> cold;
};

// Gives at most `most_points` points. Absent without --series, or if no kept call counted the event.
// It reads every call of the region, so ask only for what is shown.
std::optional<SeriesSummary> summarize_series(const TreeNode& region, size_t event, size_t most_points);

// The values are in call order.
std::optional<SeriesSummary> summarize_values(std::vector<uint64_t> values, size_t most_points);

}  // namespace perfregion
