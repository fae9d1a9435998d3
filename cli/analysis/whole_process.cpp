#include "cli/analysis/whole_process.hpp"

#include "cli/analysis/figures.hpp"
#include "cli/analysis/saturating.hpp"

namespace perfregion {
namespace {

Status status_of(const WholeCount& count) {
    for (const Status status :
         {Status::measured, Status::estimated, Status::partial, Status::unsupported, Status::denied}) {
        if (name_of(status) == count.status && (count.value || status > Status::partial)) return status;
    }
    return Status::not_counted;
}

EventTally one_call(const WholeCount& count, double nanoseconds) {
    EventTally tally;
    const Status status = status_of(count);
    if (!count.value || status > Status::partial) return tally;
    tally.calls = 1;
    tally.covered = count.coverage;
    tally.raw = tally.net = tally.min = tally.max = saturated(*count.value);
    tally.distribution.add(at_least_zero(tally.net), 1);
    tally.gaps.core_type = status == Status::partial;
    tally.gaps.scaled = status == Status::estimated;
    if (tally.gaps.scaled) {
        const auto value = static_cast<double>(*count.value);
        tally.raw = rounded(value * count.coverage);
        tally.uncertainty = estimate_uncertainty(value * (1 - count.coverage),
                                                 {count.coverage, nanoseconds * count.coverage});
    }
    return tally;
}

}  // namespace

Tally whole_process_tally(std::span<const WholeCount> counts, EventCatalog& events) {
    Tally tally;
    tally.calls = tally.outer_calls = tally.ops = 1;
    tally.whole_process = true;
    double nanoseconds = 0;
    for (const WholeCount& count : counts) {
        if (count.event == "time") nanoseconds = static_cast<double>(count.value.value_or(0));
    }
    for (const WholeCount& count : counts)
        event_in(tally, events.add_from_outside(count.event, status_of(count))) =
            one_call(count, nanoseconds);
    return tally;
}

Status status_in_interval(const WholeCount& whole, std::optional<uint64_t> growth) {
    return growth ? status_of(whole) : std::max(status_of(whole), Status::not_counted);
}

}  // namespace perfregion
