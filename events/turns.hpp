// Fits hardware events into as few turns on the PMU as a greedy search finds.
#pragma once
#include <span>

#include "events/event.hpp"
#include "events/trial.hpp"

namespace perfregion {

// Adds the hardware groups to a plan that has none, and settles the records of the hardware events.
// `wanted` is parallel to plan.events; those already refused are left out. Tells if user space can read the
// groups, which is tried unless plan.mode rules it out.
UserRead plan_hardware(std::span<const WantedCounter> wanted, CounterPlan& plan);

}  // namespace perfregion
