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
    double reach = 1;        // the share of the time on core types that count it: at least `share`
};

// Each core type's times are read at a slightly different moment, so their shares do not add up exactly.
inline constexpr double kWholeAcrossCoreTypes = 0.98;

// With less than this share, a group may have had the hardware only inside the markers.
inline constexpr double kSliver = 0.1;

// `event_groups` has a bit for each of `groups` that counts the event. Calls that were not timed had the
// hardware throughout.
Running running_of(uint32_t event_groups, std::span<const recorded::GroupTimes> groups, uint64_t calls);

// The same for an event that some core type lacks. Without `groups_of_its_core_types`, as in older
// recordings, all the time off the hardware is taken to be on such a core.
Running running_on_some_cores(uint32_t event_groups, uint32_t groups_of_its_core_types,
                              std::span<const recorded::GroupTimes> groups, uint64_t calls);

}  // namespace perfregion
