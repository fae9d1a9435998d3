#pragma once
#include "events/plan.hpp"

namespace perfregion::automatic {

// Roughly the nanoseconds that a hooked call adds with these counters. The library's calibration would come
// too late: it needs the run.
double foresee_call_cost(const CounterPlan& plan);

}  // namespace perfregion::automatic
