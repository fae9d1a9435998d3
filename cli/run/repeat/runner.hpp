// Runs a program as often as --repeat and --passes ask. The first run is recorded in DIR, and each later
// one in a folder inside it.
#pragma once
#include "cli/run/launch.hpp"

namespace perfregion {

struct Repetition {
    uint64_t repeats = 1;
    bool passes = false;
};

// Stops at the first run that fails or is interrupted, and returns its status with the whole recording.
Finished launch_repeatedly(const LaunchOptions& options, Repetition repetition);

}  // namespace perfregion
