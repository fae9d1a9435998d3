// Tells a counter that opens and never counts, as under a hypervisor's filter, from a true zero.
#pragma once
#include <string_view>

#include "cli/profile/node_tally.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

// By all that the process counted.
Liveness liveness_in(const recorded::Process& process, const ReportedEvent& event, const EventSource& source);

// Of one of the counts that a launcher took from outside.
Liveness liveness_in(std::span<const WholeCount> counts, const ReportedEvent& event, const WholeCount& count);

}  // namespace perfregion
