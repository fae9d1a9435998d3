// Runs perfregion-probe as `run` would, in a folder that lasts no longer than the run.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "cli/commands/probe/chain_results.hpp"
#include "cli/commands/probe/results.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion::calibrate {

template <class Results>
struct RunWith {
    int wait_status = 0;
    Profile profile;
    std::unique_ptr<Results> results;  // null unless the probe finished
};
using ProbeRun = RunWith<probe::Results>;
using ChainRun = RunWith<probe::ChainResults>;

std::string comma_list(const std::vector<std::string>& events);

// The results have time first, and then `events`. Throws if the probe cannot be started, and ends this
// process if the user interrupts it.
ProbeRun run_probe(const std::string& mode, const std::vector<std::string>& events, bool quick);

// The same for the regions of known length, with default options.
ChainRun run_chain_probe();

std::string how_the_probe_ended(int wait_status);

// Null if there is none.
const Region* region_named(const Profile& profile, std::string_view name);

}  // namespace perfregion::calibrate
