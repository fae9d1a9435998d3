#include "cli/profile/distribution.hpp"

#include <algorithm>
#include <cmath>

#include "cli/profile/saturating.hpp"

namespace perfregion {

void Distribution::add(uint64_t value, uint64_t calls) {
    if (calls == 0) return;
    // Merging only when full, then leaving as much room again, keeps the cost of a point logarithmic.
    if (points_.size() == points_.capacity()) {
        merge_equal_values(points_);
        points_.reserve(2 * points_.size());
    }
    points_.push_back({value, calls});
}

void Distribution::add(const Distribution& other) {
    if (points_.empty()) {
        points_ = other.points_;
        return;
    }
    for (const Point point : other.points_) add(point.value, point.calls);
}

// Of these 101 calls, the 51st is the median and the 100th the 99th percentile.
void Distribution::shrink() {
    const auto median = percentile(0.5);
    const auto p99 = percentile(0.99);
    if (median && p99) points_ = std::vector<Point>{{*median, 98}, {*p99, 3}};
}

void Distribution::merge_equal_values(std::vector<Point>& points) {
    // What was merged before is still in order.
    const auto is_less = [](Point a, Point b) { return a.value < b.value; };
    const auto unsorted = std::is_sorted_until(points.begin(), points.end(), is_less);
    std::sort(unsorted, points.end(), is_less);
    std::inplace_merge(points.begin(), unsorted, points.end(), is_less);
    size_t kept = 0;
    for (const Point point : points) {
        if (kept > 0 && points[kept - 1].value == point.value) {
            add_to(points[kept - 1].calls, point.calls);
        } else {
            points[kept++] = point;
        }
    }
    points.resize(kept);
}

std::optional<uint64_t> Distribution::percentile(double fraction) const {
    if (points_.empty()) return std::nullopt;
    std::vector<Point> sorted = points_;
    merge_equal_values(sorted);
    double calls = 0;
    for (const Point point : sorted) calls += static_cast<double>(point.calls);

    const double rank = fraction * (calls - 1);
    double last_rank = -1;  // of the calls so far
    for (size_t i = 0; i + 1 < sorted.size(); ++i) {
        last_rank += static_cast<double>(sorted[i].calls);
        if (rank <= last_rank) return sorted[i].value;
        if (rank >= last_rank + 1) continue;
        const uint64_t gap = sorted[i + 1].value - sorted[i].value;
        return sorted[i].value +
               std::min(gap, at_least_zero(rounded((rank - last_rank) * static_cast<double>(gap))));
    }
    return sorted.back().value;
}

}  // namespace perfregion
