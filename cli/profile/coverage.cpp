#include "cli/profile/coverage.hpp"

#include <algorithm>
#include <array>

namespace perfregion {
namespace {

constexpr std::array<std::string_view, 7> kStatusNames{"measured",    "simulated",   "estimated", "partial",
                                                       "not-counted", "unsupported", "denied"};

const char* why_partial(Gaps gaps) {
    if (gaps.dead) return "in some processes its counter stayed at 0, as under a hypervisor's filter";
    if (gaps.core_type && gaps.scaled)
        return "one of the CPU's core types does not count it, and on the others it is scaled for "
               "multiplexing";
    if (gaps.scaled) return "some calls were not counted, and others were scaled for multiplexing";
    if (gaps.core_type) return "one of the CPU's core types does not count it";
    return gaps.unscheduled ? "its counters never got the hardware during some calls"
                            : "some calls had no counters";
}

const char* why_not_counted(Gaps gaps) {
    if (gaps.dead) return kDeadReason;
    if (gaps.unscheduled)
        return "its counters never got the hardware during the calls: add --passes, or ask for fewer events";
    return gaps.core_type ? "the calls ran only on a core type that does not count it"
                          : "none of the calls had counters";
}

}  // namespace

std::string_view name_of(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }

Status status_named(std::string_view name) {
    const auto* found = std::ranges::find(kStatusNames, name);
    return found == kStatusNames.end() ? Status::not_counted
                                       : static_cast<Status>(found - kStatusNames.begin());
}

RunReading extent_of(const Tally& tally, size_t event) {
    if (event < tally.events.size() && !tally.events[event].runs.empty())
        return sum_of(tally.events[event].runs);
    return {tally.calls, tally.outer_calls, tally.ops};
}

Coverage coverage_of(const Tally& tally, size_t event) {
    if (tally.outer_calls == 0) {
        const bool all_skipped = tally.skipped_calls != 0 && tally.unfinished == 0;
        return {.reason = all_skipped ? "--skip left out all its calls" : kNoFinishedCall};
    }
    if (event >= tally.events.size()) return {.reason = why_not_counted({})};
    const EventTally& sums = tally.events[event];
    const Gaps gaps = sums.gaps;
    const bool took_turns = gaps.scaled || gaps.unscheduled;
    if (sums.calls == 0) return {Status::not_counted, gaps.core_type, took_turns, why_not_counted(gaps)};

    const uint64_t calls = extent_of(tally, event).outer_calls;
    const double coverage = std::min(1.0, sums.covered / static_cast<double>(calls));
    if (sums.calls < calls || gaps.core_type) {
        const double reach = (sums.covered + sums.scaled_up) / static_cast<double>(calls);
        return {Status::partial, gaps.core_type, took_turns, why_partial(gaps), coverage, reach};
    }
    if (!gaps.scaled) return {Status::measured, false, false, nullptr, coverage, 1};
    return {Status::estimated,
            false,
            true,
            "it shared the hardware with other events, and is scaled by its running time; --passes counts it "
            "exactly",
            coverage,
            1};
}

}  // namespace perfregion
