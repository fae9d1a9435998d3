#include "cli/report/series/timeline.hpp"

#include <algorithm>

#include "cli/report/series/calls.hpp"

namespace perfregion {
namespace {

constexpr uint64_t kMostTicks = 5;
constexpr size_t kGreatestCalls = 5;

uint64_t tick_step(uint64_t calls) {
    for (uint64_t power = 1;; power *= 10) {
        for (const uint64_t factor : {1, 2, 5}) {
            if (calls / (factor * power) <= kMostTicks) return factor * power;
        }
    }
}

}  // namespace

Timeline timeline_of(const TreeNode& region, size_t event) {
    const uint64_t kept = calls_in(region.series);
    const uint64_t step = tick_step(kept);
    Timeline timeline;
    timeline.values.reserve(kept);
    std::vector<Timeline::Call>& greatest = timeline.greatest;
    for (CallsInOrder calls(region.series); calls.next();) {
        const std::optional<uint64_t> value = calls.value(event);
        if (!value) continue;
        timeline.values.push_back(*value);
        const uint64_t number = timeline.values.size();
        if (number == 1 || number % step == 0) timeline.ticks.push_back({number, calls.start_ns(), *value});
        if (greatest.size() == kGreatestCalls) {
            if (*value <= greatest.back().value) continue;
            greatest.pop_back();
        }
        const auto place = std::ranges::upper_bound(greatest, *value, std::greater{}, &Timeline::Call::value);
        greatest.insert(place, {number, calls.start_ns(), *value});
    }
    return timeline;
}

}  // namespace perfregion
