// A thread's state, from its first marker to its end.
#pragma once
#include <utility>

#include "preload/bracket/thread.hpp"

namespace perfregion {

// The state of a thread that has none: every gate is shut.
extern Thread no_thread;

// While set, markers that this thread's state turns away are ignored: they come from our own calls into
// libc, or from the child of a vfork.
PERFREGION_THREAD_LOCAL extern bool thread_is_muted;

class Muted {
public:
    Muted() : before_(std::exchange(thread_is_muted, true)) {}
    Muted(const Muted&) = delete;
    Muted& operator=(const Muted&) = delete;
    ~Muted() { thread_is_muted = before_; }

private:
    bool before_;
};

// Opens the counters of the thread that starts the library, so that its total covers the program.
void attach_first_thread();
void on_thread_exit(void* state);
void on_process_exit(int status, void*);
// After a library is unloaded, its addresses may hold other text.
void forget_literals();

}  // namespace perfregion
