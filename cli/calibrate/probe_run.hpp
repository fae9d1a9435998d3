// Runs perfregion-probe as `run` would, in a folder that lasts no longer than the run.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "cli/analysis/profile.hpp"
#include "probe/results.hpp"

namespace perfregion::calibrate {

struct ProbeRun {
    int wait_status = 0;
    Profile profile;
    std::unique_ptr<probe::Results> results;  // null unless the probe finished
};

std::string comma_list(const std::vector<std::string>& events);

// The results have time first, and then `events`. Throws if the probe cannot be started.
ProbeRun run_probe(const std::string& mode, const std::vector<std::string>& events, bool quick);

}  // namespace perfregion::calibrate
