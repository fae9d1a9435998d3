// Which calibration a thread goes by: that of its reader, on the type of core that it is on.
// All of this holds the set-up lock and the thread's gate.
#pragma once
#include "preload/threads/thread_state.hpp"

namespace perfregion {

layout::Mode mode_of(bool by_page);

// Gives the ledger its costs, and measures those that are not known yet. Returns false if that failed because
// the thread is interrupted all the time.
bool load_costs(ThreadState& thread);

}  // namespace perfregion
