// A thread's state, from its first marker to its end.
#pragma once
#include "preload/bracket/thread.hpp"

namespace perfregion {

// The state of a thread that has none: every gate is shut.
extern Thread no_thread;

// Opens the counters of the thread that starts the library, so that its total covers the program.
void attach_first_thread();
void on_thread_exit(void* state);
// For on_exit().
void on_process_exit(int status);
// For _exit(), which a signal handler may call.
void on_immediate_exit();
// As a library is unloaded or another program executed: drains the rings that no launcher does.
void save_samples();
// After a library is unloaded, its addresses may hold other text.
void forget_literals();

}  // namespace perfregion
