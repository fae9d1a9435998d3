// The markers' own cost, measured by calling them through the public header.
#pragma once
#include "preload/bracket/thread.hpp"

namespace perfregion {

struct Calibration {
    bool complete;  // the counters worked throughout, so other threads may use it
    Cost costs[layout::kMaxColumns];
    uint64_t spread[layout::kMaxColumns];
};

// The caller holds the thread's gate, with its calls settled and signals blocked. Its regions and its
// ledger are left as they were.
void calibrate(Thread& thread, Calibration& result);
uint64_t ticks_for_a_pair(Thread& thread, const clock::Clock& clock);

}  // namespace perfregion
