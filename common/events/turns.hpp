// Fits hardware events into as few turns on the PMU as a greedy search finds.
#pragma once
#include <span>

#include "common/events/event.hpp"
#include "common/events/trial.hpp"

namespace perfregion {

struct HardwareFit {
    bool several_core_types = false;
    UserRead user_read = UserRead::switched_off;  // meaningful where there is one group
};

// Adds the hardware groups to a plan that has none, and settles the records of the hardware events.
// `wanted` is parallel to plan.events; those already refused are left out. User-space reads are tried unless
// plan.mode rules them out.
HardwareFit plan_hardware(std::span<const WantedCounter> wanted, Plan& plan);

}  // namespace perfregion
