#include "cli/profile/whole_process.hpp"

#include "cli/profile/dead_counters.hpp"
#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

Status status_of(const WholeCount& count) {
    const Status status = status_named(count.status);
    return has_value(status) && !count.value ? Status::not_counted : status;
}

EventTally one_call(const WholeCount& count, double nanoseconds) {
    EventTally tally;
    const Status status = status_of(count);
    if (!count.value || !has_value(status)) {
        tally.gaps.core_type = count.reach.value_or(1) < kSliver;
        return tally;
    }
    tally.calls = 1;
    tally.covered = count.coverage;
    tally.raw = tally.net = tally.min = tally.max = saturated(*count.value);
    tally.distribution.add(at_least_zero(tally.net), 1);
    const double reach = status == Status::estimated ? 1 : count.reach.value_or(count.coverage);
    tally.gaps.core_type = status == Status::partial;
    tally.gaps.scaled = status == Status::estimated || reach > count.coverage;
    if (tally.gaps.scaled) {
        const auto value = static_cast<double>(*count.value);
        const double seen = count.coverage / reach;
        tally.raw = rounded(value * seen);
        tally.scaled_up = reach - count.coverage;
        tally.uncertainty =
            estimate_uncertainty(value * (1 - seen), {count.coverage, nanoseconds * count.coverage});
    }
    return tally;
}

}  // namespace

Tally whole_process_tally(std::span<const WholeCount> counts, EventCatalog& events) {
    Tally tally;
    tally.calls = tally.outer_calls = tally.ops = 1;
    double nanoseconds = 0;
    for (const WholeCount& count : counts) {
        if (count.event == "time") nanoseconds = static_cast<double>(count.value.value_or(0));
    }
    for (const WholeCount& count : counts) {
        const size_t index = events.add_from_outside(count.event, status_of(count));
        const Liveness liveness = liveness_in(counts, events.event(index), count);
        events.add_liveness(index, liveness);
        if (liveness == Liveness::dead) {
            event_in(tally, index).gaps.dead = true;
        } else {
            event_in(tally, index) = one_call(count, nanoseconds);
        }
    }
    return tally;
}

void drop_dead_counts(Profile& profile) {
    for (size_t i = 0; i < profile.run.whole.size(); ++i) {
        const auto event =
            std::ranges::find(profile.events, profile.run.whole[i].event, &ReportedEvent::name);
        if (event == profile.events.end() || event->liveness != Liveness::dead) continue;
        profile.run.whole[i].value.reset();
        for (Interval& interval : profile.run.intervals) interval.growth[i].reset();
    }
}

Status status_in_interval(const WholeCount& whole, std::optional<uint64_t> growth) {
    return growth ? status_of(whole) : std::max(status_of(whole), Status::not_counted);
}

}  // namespace perfregion
