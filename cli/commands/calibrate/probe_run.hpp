// Runs perfregion-probe as `run` would, in a folder that lasts no longer than the run.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "cli/commands/probe/chain_results.hpp"
#include "cli/commands/probe/loop_results.hpp"
#include "cli/commands/probe/results.hpp"
#include "cli/report/report.hpp"

namespace perfregion::calibrate {

template <class Results>
struct RunWith {
    int wait_status = 0;
    Report report;
    std::unique_ptr<Results> results;  // null unless the probe finished
};
using ProbeRun = RunWith<probe::Results>;
using ChainRun = RunWith<probe::ChainResults>;
using LoopRun = RunWith<probe::LoopResults>;

// The results have time first, and then `events`. Throws if the probe cannot be started, and ends this
// process if the user interrupts it.
ProbeRun run_probe(const std::string& mode, const std::vector<std::string>& events, bool quick);

// The same for the regions of known length, with default options.
ChainRun run_chain_probe();

// The same for the loops of one set of events, in the default mode.
LoopRun run_loop_probe(const char* set, bool quick);

std::string how_the_probe_ended(int wait_status);

// Null if there is none.
const Report::Region* region_named(const Report& report, std::string_view name);

}  // namespace perfregion::calibrate
