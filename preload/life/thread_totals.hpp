// A thread's whole count, from the counters that its regions use. All of this holds the set-up lock.
#pragma once
#include "preload/life/thread_life.hpp"

namespace perfregion {

size_t totals_bytes();
layout::ThreadTimes& times_of(ThreadLife& thread);
void begin_totals(ThreadLife& thread);
// For the calling thread, or at exit for one that is still running.
void end_totals(ThreadLife& thread);
void record_name(ThreadLife& thread);

// Runs long work of ours in the midst of the program's, and takes it out of the open regions and the total.
// It takes no lock.
void run_uncounted(void (*work)(void*), void* argument);
template <class Work>
void run_uncounted(Work work) {
    run_uncounted([](void* callable) { (*static_cast<Work*>(callable))(); }, &work);
}

// What the thread does while this lives is not the program's.
class LeftOutOfTotals {
public:
    explicit LeftOutOfTotals(ThreadLife& thread) : thread_(thread) { shift_first_sample(UINT64_MAX); }
    LeftOutOfTotals(const LeftOutOfTotals&) = delete;
    LeftOutOfTotals& operator=(const LeftOutOfTotals&) = delete;
    ~LeftOutOfTotals() { shift_first_sample(1); }

private:
    void shift_first_sample(uint64_t sign);
    ThreadLife& thread_;
};

}  // namespace perfregion
