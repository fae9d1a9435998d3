// What the settings would count on this machine, found before any run.
#pragma once
#include <string>
#include <vector>

#include "cli/profile/profile.hpp"
#include "cli/run/setting_flags.hpp"

namespace perfregion {

struct Foreseen {
    std::vector<ReportedEvent> events;  // only their names, and whether they are available; time is first
    std::vector<std::string> passes;    // lists of events; none where all fit the hardware together
};

// Throws a LaunchError for bad settings.
Foreseen foresee(const FlagValues& flags);

}  // namespace perfregion
