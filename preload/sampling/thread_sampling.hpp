// The library's part of --hot: a thread that reaches a marker gets a sampled event and a ring of its own. The
// launcher drains the ring, and where there is none the thread does. docs/internals/architecture.md has the
// design.
#pragma once
#include "common/sampling/thread_ring.hpp"
#include "events/sampling.hpp"
#include "preload/bracket/thread.hpp"

namespace perfregion::sampling {

// All zeros is closed. Callers hold the set-up lock, and the process has its file.
class ThreadSampling {
public:
    // On its own thread, whose markers `notes` then serve. A failure becomes a warning.
    void open(OwnerNotes& notes);
    // For the state of a signal handler that has interrupted a marker of this thread.
    static void share(OwnerNotes& notes);

    // Any thread may call these.
    void drain();
    // Before the samples would be lost, or the addresses in them lose their meaning.
    void drain_unless_launcher_will();
    void close();

private:
    // These return 0 or an errno.
    int hand_over();
    int keep_to_itself();

    ThreadSampler sampler_;
    Owners* owners_;
};

}  // namespace perfregion::sampling
