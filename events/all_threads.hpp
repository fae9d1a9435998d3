// What --all-threads asks of a plan.
#pragma once
#include "events/plan.hpp"

namespace perfregion {

// In place of choosing a mode. After a problem the plan is still usable.
Problem plan_for_all_threads(CounterPlan& plan);

}  // namespace perfregion
