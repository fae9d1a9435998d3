// Gives a thread the reader that suits its counters, and that reader's calibration.
// All of this holds the set-up lock and the thread's gate.
#pragma once
#include "preload/threads/thread_state.hpp"

namespace perfregion {

// The thread's own, or under --all-threads the process's. A problem is noted in the thread.
void open_counters(ThreadState& thread);

// Points the program's markers at the usual thread's reader, once. Returns that reader's mode.
layout::Mode choose_usual_reader(ThreadState& thread);

// At a first marker, and whenever the costs do not fit. Mends the counters first, if they need it.
void fit_reader(ThreadState& thread);

}  // namespace perfregion
