// The metrics that every report has, wherever their inputs were counted.
#pragma once
#include "cli/report/metrics.hpp"

namespace perfregion {

// Those whose inputs are available, and mean on the run's CPU what the metric's name says.
std::vector<Metric> builtin_metrics(const RunFacts& run);

// Of all that there can be, but for those per operation.
std::vector<std::string> builtin_metric_keys();

}  // namespace perfregion
