// Runs the loops whose top-down shares and FLOPs are known, and judges the metrics that `run` would show.
#pragma once
#include "cli/commands/calibrate/findings.hpp"

namespace perfregion::calibrate {

std::vector<MetricCheck> check_metrics(bool quick);

}  // namespace perfregion::calibrate
