#include "cli/since/subtraction.hpp"

#include "cli/analysis/saturating.hpp"
#include "cli/render/text.hpp"

namespace perfregion {
namespace {

void take_off(uint64_t& sum, double earlier) { sum -= std::min(sum, at_least_zero(rounded(earlier))); }

void subtract_count(EventTally& sums, const saved::Count& earlier) {
    const double value = earlier.value.value_or(0);
    add_to(sums.net, -rounded(value));
    add_to(sums.raw, -rounded(earlier.raw.value_or(0)));
    // A value of 0 may have been a negative sum, whose error is still in this one. So is an estimate's.
    if (value != 0 && !sums.gaps.scaled)
        sums.uncertainty = std::max(0.0, sums.uncertainty - earlier.uncertainty);
    if (earlier.self) take_off(sums.children, value - *earlier.self);
    sums.children_known = sums.children_known && earlier.self;
    sums.min = INT64_MAX;
    sums.max = INT64_MIN;
    sums.distribution = {};
}

// A report gives only the share of the calls that was counted.
void subtract_coverage(EventTally& sums, const saved::Count& earlier, double outer_before, uint64_t outer_now,
                       uint64_t outer_left) {
    const bool all_counted = sums.calls >= outer_now;
    sums.covered = std::max(0.0, sums.covered - earlier.coverage * outer_before);
    sums.calls = all_counted ? outer_left : std::min(outer_left, at_least_zero(rounded(sums.covered)));
}

}  // namespace

void subtract_figures(Tally& tally, const saved::Figures& earlier, std::span<const ReportedEvent> events) {
    take_off(tally.skipped_calls, earlier.skipped_calls);
    if (earlier.calls == 0 || tally.calls == 0) return;

    // Nor does it say which calls were recursive: they are taken to be spread evenly.
    const uint64_t outer_now = tally.outer_calls;
    const double outer_before =
        earlier.calls * (static_cast<double>(outer_now) / static_cast<double>(tally.calls));
    take_off(tally.calls, earlier.calls);
    take_off(tally.ops, earlier.ops);
    take_off(tally.outer_calls, outer_before);
    if (outer_now != 0 && tally.calls != 0) tally.outer_calls = std::max<uint64_t>(tally.outer_calls, 1);
    if (tally.threads > 1) tally.threads = 0;

    for (size_t event = 0; event < tally.events.size(); ++event) {
        const auto found = earlier.counts.find(as_utf8(events[event].name));
        const saved::Count count = found == earlier.counts.end() ? saved::Count{} : found->second;
        subtract_count(tally.events[event], count);
        subtract_coverage(tally.events[event], count, outer_before, outer_now, tally.outer_calls);
    }
}

}  // namespace perfregion
