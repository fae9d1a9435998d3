// Holds the probe's readings against what is known to be true.
#pragma once
#include "cli/commands/calibrate/findings.hpp"
#include "cli/commands/calibrate/probe_run.hpp"

namespace perfregion::calibrate {

Trial judge(const ProbeRun& run, const std::string& mode, const std::vector<std::string>& events, bool quick);

}  // namespace perfregion::calibrate
