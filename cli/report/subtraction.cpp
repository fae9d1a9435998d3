#include "cli/report/subtraction.hpp"

#include <algorithm>

#include "cli/profile/saturating.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion {
namespace {

void take_off(uint64_t& sum, double earlier) { sum -= std::min(sum, at_least_zero(rounded(earlier))); }

// For OffCpu and MarkerCost.
template <class Spent>
void take_off(std::optional<Spent>& spent, const std::optional<saved::CallsAndTime>& earlier) {
    if (!spent || !earlier) return spent.reset();
    take_off(spent->calls, earlier->calls);
    take_off(spent->nanoseconds, earlier->nanoseconds);
}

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
    const double covered = std::max(0.0, sums.covered - earlier.coverage * outer_before);
    if (sums.covered != 0) sums.scaled_up *= covered / sums.covered;
    sums.covered = covered;
    sums.calls = all_counted ? outer_left : std::min(outer_left, at_least_zero(rounded(sums.covered)));
}

void each_call_of(const Strand& strand, const auto& visit) {
    recorded::Call call;
    for (recorded::CallLog::Cursor cursor(*strand.calls); cursor.next(call);) visit(call);
}

// The strands are one thread's.
void drop_first_ended(std::span<Strand* const> strands, uint64_t calls) {
    std::vector<uint64_t> ends;
    for (const Strand* strand : strands)
        each_call_of(*strand, [&](const auto& call) { ends.push_back(call.end_order); });
    if (calls == 0 || ends.empty()) return;
    const auto last = ends.begin() + static_cast<ptrdiff_t>(std::min<uint64_t>(calls, ends.size()) - 1);
    std::nth_element(ends.begin(), last, ends.end());
    for (Strand* strand : strands) {
        auto later = std::make_shared<recorded::CallLog>();
        each_call_of(*strand, [&](const auto& call) {
            if (call.end_order > *last) later->append(call);
        });
        strand->calls = std::move(later);
    }
}

}  // namespace

void subtract_figures(Tally& tally, const saved::Figures& earlier, std::span<const ReportedEvent> events) {
    take_off(tally.skipped_calls, earlier.skipped_calls);
    if (earlier.calls == 0 || tally.calls == 0) return;

    // Nor does it say which calls were recursive: they are taken to be spread evenly.
    const uint64_t outer_now = tally.outer_calls;
    const double outer_before =
        earlier.calls * (static_cast<double>(outer_now) / static_cast<double>(tally.calls));
    take_off(tally.nested_calls,
             static_cast<double>(tally.nested_calls) * earlier.calls / static_cast<double>(tally.calls));
    take_off(tally.calls, earlier.calls);
    take_off(tally.off_cpu, tally.calls == 0 ? std::nullopt : earlier.off_cpu);
    take_off(tally.ops, earlier.ops);
    take_off(tally.outer_calls, outer_before);
    if (outer_now != 0 && tally.calls != 0) tally.outer_calls = std::max<uint64_t>(tally.outer_calls, 1);
    if (tally.threads > 1) tally.threads = 0;

    for (size_t event = 0; event < tally.events.size(); ++event) {
        const auto found = earlier.counts.find(as_utf8(events[event].name));
        saved::Count count = found == earlier.counts.end() ? saved::Count{} : found->second;
        // A report adds this allowance to what the tally holds.
        if (event == kTimeEvent && earlier.off_cpu)
            count.uncertainty -=
                std::min(count.uncertainty, switch_allowance(earlier.off_cpu->calls, outer_before));
        subtract_count(tally.events[event], count);
        subtract_coverage(tally.events[event], count, outer_before, outer_now, tally.outer_calls);
    }
}

void subtract_marker_cost(Profile& profile, const saved::Report& earlier) {
    // A report from before the first marker has no cost.
    if (!earlier.regions.empty()) take_off(profile.marker_cost, earlier.marker_cost);
}

void subtract_series(const Profile& profile, Region& region, const saved::Region& earlier) {
    std::map<saved::Parts::key_type, std::vector<Strand*>> by_thread;
    for (Strand& strand : region.series) {
        const ProfiledThread& thread = profile.threads[strand.thread];
        by_thread[{profile.processes[thread.process].pid, thread.tid}].push_back(&strand);
    }
    for (const auto& [thread, figures] : earlier.series.value_or(saved::Parts{}))
        drop_first_ended(by_thread[thread], at_least_zero(rounded(figures.calls)));
    // Without the earlier series, there is no telling which calls are later.
    std::erase_if(region.series,
                  [&](const Strand& strand) { return !earlier.series || strand.calls->size() == 0; });
    region.series_dropped = region.tally.calls - std::min(region.tally.calls, calls_in(region.series));
}

}  // namespace perfregion
