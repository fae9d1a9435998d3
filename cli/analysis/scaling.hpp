// From what was read to what it stands for: ticks to nanoseconds, and multiplexed counts to whole ones.
#pragma once
#include <cstdint>
#include <span>

#include "cli/recording/process.hpp"

namespace perfregion {

// Converts a column's readings to the unit of its event.
inline constexpr layout::ClockRate kUnconverted{1, 1};

// Has no ticks where the process recorded no rate.
layout::ClockRate clock_rate_of(const layout::ProcessHeader& header);

// To the nearest. `rate` has ticks.
int64_t converted(int64_t reading, layout::ClockRate rate);

struct Running {
    double share = 1;        // of the time during which the event was on the hardware
    double nanoseconds = 0;  // for how long that was, where it is known
};

// `event_groups` has a bit for each of `groups` that counts the event. Calls that were not timed had the
// hardware throughout.
Running running_of(uint32_t event_groups, std::span<const recorded::GroupTimes> groups, uint64_t calls);

}  // namespace perfregion
