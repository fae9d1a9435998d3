#include "cli/profile/scaling.hpp"

#include <bit>

#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

bool is_known(layout::ClockRate rate) { return rate.ticks != 0 && rate.nanoseconds != 0; }

}  // namespace

layout::ClockRate clock_rate_of(const layout::ProcessHeader& header) {
    if (header.exited != 0 && is_known(header.final_rate)) return header.final_rate;
    return is_known(header.rate) ? header.rate : layout::ClockRate{0, 0};
}

int64_t converted(int64_t reading, layout::ClockRate rate) {
    if (rate.ticks == rate.nanoseconds) return reading;
    const Wide half = rate.ticks / 2;
    return saturated((Wide{reading} * rate.nanoseconds + (reading < 0 ? -half : half)) / rate.ticks);
}

Running running_of(uint32_t event_groups, std::span<const recorded::GroupTimes> groups, uint64_t calls) {
    Running timed{0, 0};
    uint64_t timed_calls = 0;
    for (size_t i = 0; i < groups.size(); ++i) {
        const recorded::GroupTimes& group = groups[i];
        if ((event_groups >> i & 1) == 0 || group.enabled == 0) continue;
        timed.share += static_cast<double>(group.running) / static_cast<double>(group.enabled);
        timed.nanoseconds += static_cast<double>(group.running);
        timed_calls = std::max(timed_calls, std::min(group.timed_calls, calls));
    }
    if (timed_calls == 0) return {};
    const double weight = static_cast<double>(timed_calls) / static_cast<double>(calls);
    const double share = timed.share >= 1 ? 1 : timed.share * weight + (1 - weight);
    const bool whole = std::popcount(event_groups) > 1 && share >= kWholeAcrossCoreTypes;
    return {whole ? 1 : share, timed.nanoseconds};
}

Running running_on_some_cores(uint32_t event_groups, uint32_t groups_of_its_core_types,
                              std::span<const recorded::GroupTimes> groups, uint64_t calls) {
    Running running = running_of(event_groups, groups, calls);
    running.reach =
        std::max(running.share, running_of(event_groups | groups_of_its_core_types, groups, calls).share);
    const bool is_multiplexed = running.share < running.reach * kWholeAcrossCoreTypes;
    if (running.reach >= kWholeAcrossCoreTypes) running.reach = 1;
    if (!is_multiplexed) running.share = running.reach;
    return running;
}

}  // namespace perfregion
