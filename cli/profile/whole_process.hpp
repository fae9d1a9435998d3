// What the launcher counted from outside a program, as a region of one call.
#pragma once
#include <span>

#include "cli/profile/event_catalog.hpp"

namespace perfregion {

inline constexpr const char* kWholeProcessName = "(whole process)";

// Makes the counts' events known to `events`.
Tally whole_process_tally(std::span<const WholeCount> counts, EventCatalog& events);

// Takes the zeros of dead counters out of the run's whole counts and intervals.
void drop_dead_counts(Profile& profile);

// An interval's own running share is not recorded, so it has the status of the whole.
Status status_in_interval(const WholeCount& whole, std::optional<uint64_t> growth);

}  // namespace perfregion
