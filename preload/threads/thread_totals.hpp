// A thread's whole count, from the counters that its regions use. All of this holds the set-up lock.
#pragma once
#include "preload/threads/thread_state.hpp"

namespace perfregion {

size_t totals_bytes();
layout::ThreadTimes& times_of(ThreadState& thread);
void begin_totals(ThreadState& thread);
// For the calling thread, or at exit for one that is still running.
void end_totals(ThreadState& thread);
void record_name(ThreadState& thread);

// Runs long work of ours in the midst of the program's, and takes it out of the open regions and the total.
// It takes no lock.
void run_uncounted(void (*work)(void*), void* argument);
template <class Work>
void run_uncounted(Work work) {
    run_uncounted([](void* callable) { (*static_cast<Work*>(callable))(); }, &work);
}

// What the thread does while this lives is not the program's. It needs the set-up stack.
class LeftOutOfTotals {
public:
    explicit LeftOutOfTotals(ThreadState& thread);
    LeftOutOfTotals(const LeftOutOfTotals&) = delete;
    LeftOutOfTotals& operator=(const LeftOutOfTotals&) = delete;
    ~LeftOutOfTotals();

private:
    ThreadState& thread_;
    uint64_t cpu_before_;
    uint64_t before_[Shape::kMaxWords];
};

}  // namespace perfregion
