#include "cli/report/figures.hpp"

#include <algorithm>
#include <array>

#include "cli/profile/dead_counters.hpp"
#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

constexpr double kNotableOffCpu = 0.05;

std::string_view why_partial(Gaps gaps) {
    if (gaps.dead) return "in some processes its counter stayed at 0, as under a hypervisor's filter";
    if (gaps.core_type && gaps.scaled)
        return "one of the CPU's core types does not count it, and on the others it is scaled for "
               "multiplexing";
    if (gaps.scaled) return "some calls were not counted, and others were scaled for multiplexing";
    if (gaps.core_type) return "one of the CPU's core types does not count it";
    return gaps.unscheduled ? "its counters never got the hardware during some calls"
                            : "some calls had no counters";
}

std::string_view why_not_counted(Gaps gaps) {
    if (gaps.dead) return kDeadReason;
    if (gaps.unscheduled) return "its counters never got the hardware during the calls: ask for fewer events";
    return gaps.core_type ? "the calls ran only on a core type that does not count it"
                          : "none of the calls had counters";
}

// Waiting that is not the region's own would hide how uncertain the rest of its time is.
void judge(Count& count, const Tally& tally, size_t event) {
    double uncertainty = tally.events[event].uncertainty;
    uint64_t judged = count.value.value_or(0);
    if (event == kTimeEvent && tally.off_cpu) {
        const auto switched = static_cast<double>(tally.off_cpu->calls);
        const auto calls = static_cast<double>(tally.outer_calls);
        uncertainty += switch_allowance(switched, calls);
        if (waits_by_accident(switched, calls)) judged -= std::min(judged, tally.off_cpu->nanoseconds);
    }
    count.uncertainty = at_least_zero(rounded(uncertainty));
    count.verdict = verdict_of(judged, *count.uncertainty);
    count.judged = judged;
}

std::optional<double> ratio(uint64_t part, uint64_t whole) {
    if (whole == 0) return std::nullopt;
    return static_cast<double>(part) / static_cast<double>(whole);
}

bool is_complete(Status status) { return status <= Status::estimated; }

void set_per_call_figures(Count& count, const EventTally& sums) {
    if (sums.gaps.scaled || sums.gaps.core_type || sums.min > sums.max) return;
    count.min = at_least_zero(sums.min);
    count.max = at_least_zero(sums.max);
    if (!sums.values_lost) count.median = sums.distribution.percentile(0.5);
}

// The calls and operations of all the runs that were to count the event.
RunReading extent_of(const Tally& tally, size_t event) {
    if (event < tally.events.size() && !tally.events[event].runs.empty())
        return sum_of(tally.events[event].runs);
    return {tally.calls, tally.outer_calls, tally.ops};
}

void set_run_figures(Count& count, std::span<const RunReading> runs) {
    const auto size = static_cast<double>(runs.size());
    const double mean = static_cast<double>(sum_of(runs).value.value_or(0)) / size;
    double squares = 0;
    for (const RunReading& run : runs) {
        count.runs.push_back(run.value);
        squares += std::pow(static_cast<double>(run.value.value_or(0)) - mean, 2);
    }
    count.mean = mean;
    if (count.status != Status::partial) count.spread = std::sqrt(squares / (size - 1));
}

std::optional<double> share_of_program(const Profile& profile, uint64_t value, size_t event) {
    if (!profile.program || !is_complete(coverage_of(profile, profile.program->tally, event).status))
        return {};
    const auto share = ratio(value, at_least_zero(profile.program->tally.events[event].net));
    return share ? std::optional(std::min(*share, 1.0)) : std::nullopt;
}

}  // namespace

Count coverage_of(const Profile& profile, const Tally& tally, size_t event) {
    Count count;
    const EventTally* sums = event < tally.events.size() ? &tally.events[event] : nullptr;
    const RunReading extent = extent_of(tally, event);
    const auto runs = static_cast<double>(sums != nullptr && !sums->runs.empty() ? sums->runs.size() : 1);
    count.calls = static_cast<double>(extent.calls) / runs;
    count.ops = static_cast<double>(extent.ops) / runs;
    if (!profile.events[event].available) {
        count.status = profile.events[event].status;
        count.reason = profile.events[event].reason;
    } else if (tally.outer_calls == 0) {
        count.reason = tally.skipped_calls != 0 && tally.unfinished == 0 ? "--skip left out all its calls"
                                                                         : "no call has finished";
    } else if (sums == nullptr || sums->calls == 0) {
        count.reason = why_not_counted(sums != nullptr ? sums->gaps : Gaps{});
    } else {
        count.coverage = std::min(1.0, sums->covered / static_cast<double>(extent.outer_calls));
        count.reach = 1;
        if (sums->calls < extent.outer_calls || sums->gaps.core_type) {
            count.reach = (sums->covered + sums->scaled_up) / static_cast<double>(extent.outer_calls);
            count.status = Status::partial;
            count.reason = why_partial(sums->gaps);
        } else if (sums->gaps.scaled) {
            count.status = Status::estimated;
            count.reason = "it shared the hardware with other events, and is scaled by its running time";
        } else {
            count.status = profile.mode == layout::Mode::simulate ? Status::simulated : Status::measured;
        }
    }
    return count;
}

Count count_of(const Profile& profile, const Tally& tally, size_t event) {
    Count count = coverage_of(profile, tally, event);
    if (count.status > Status::partial) return count;

    const EventTally& sums = tally.events[event];
    const uint64_t value = at_least_zero(sums.net);
    count.value = value;
    count.raw = at_least_zero(sums.raw);
    if (sums.children_known && !tally.children_stick_out) count.self = value - std::min(value, sums.children);
    judge(count, tally, event);
    set_per_call_figures(count, sums);
    if (sums.runs.size() > 1) set_run_figures(count, sums.runs);
    if (is_complete(count.status)) {
        const double total = count.mean.value_or(static_cast<double>(value));
        if (count.calls != 0) count.per_call = total / count.calls;
        if (count.ops != 0) count.per_op = total / count.ops;
        if (tally.skipped_calls == 0 && !tally.whole_process)
            count.share = share_of_program(profile, value, event);
    }
    return count;
}

std::vector<Count> counts_of(const Profile& profile, const Tally& tally) {
    std::vector<Count> counts;
    counts.reserve(profile.events.size());
    for (size_t event = 0; event < profile.events.size(); ++event)
        counts.push_back(count_of(profile, tally, event));
    return counts;
}

std::optional<double> imbalance_of(const Profile& profile, std::span<const Part> parts, size_t event) {
    double sum = 0;
    double largest = 0;
    for (const Part& part : parts) {
        if (!is_complete(coverage_of(profile, part.tally, event).status)) return std::nullopt;
        const auto value = static_cast<double>(at_least_zero(part.tally.events[event].net));
        sum += value;
        largest = std::max(largest, value);
    }
    if (sum == 0) return std::nullopt;
    return std::max(0.0, largest * static_cast<double>(parts.size()) / sum - 1);
}

std::optional<double> notable_off_cpu(const Tally& tally) {
    if (!tally.off_cpu || tally.events.empty()) return std::nullopt;
    const double share =
        ratio(tally.off_cpu->nanoseconds, at_least_zero(tally.events[kTimeEvent].net)).value_or(0);
    return share > kNotableOffCpu ? std::optional(std::min(share, 1.0)) : std::nullopt;
}

std::optional<uint64_t> threads_of(const Tally& tally) {
    return tally.whole_process || tally.threads == 0 ? std::nullopt : std::optional(tally.threads);
}

std::string_view origin_of(const Region& region) {
    return region.tally.whole_process ? "process" : traits_of(region.origin).name;
}

std::string_view name_of(Status status) {
    constexpr std::array kNames{"measured",    "simulated",   "estimated", "partial",
                                "not-counted", "unsupported", "denied"};
    return kNames.at(static_cast<size_t>(status));
}

}  // namespace perfregion
