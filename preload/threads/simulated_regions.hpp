// Lets the simulator find a thread's innermost region by itself, so that --hot adds nothing to a marker.
#pragma once
#include "preload/bracket/thread.hpp"

namespace perfregion {

// On the thread itself, once its tree is planted. Outside the simulator it does nothing.
void show_regions_to_simulator(const Thread& thread);

}  // namespace perfregion
