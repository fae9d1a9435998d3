// Tells the hooked calls that were left without a return from those that are in progress at exit.
#pragma once
#include "preload/threads/thread_state.hpp"

namespace perfregion {

// For any thread, with the set-up lock held. `exit_stack` is the stack pointer of the one that exits.
void record_abandoned_calls(ThreadState& thread, uintptr_t exit_stack);

}  // namespace perfregion
