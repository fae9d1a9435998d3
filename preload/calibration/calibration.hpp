// The cost of markers and hooks, measured by calling them as the program does.
#pragma once
#include "common/settings/settings.hpp"
#include "preload/bracket/thread.hpp"

namespace perfregion {

struct Calibration {
    bool complete;  // the counters worked throughout, so other threads may use it
    bool late_read_unknown;
    Cost costs[kOrigins][layout::kMaxColumns];
    uint64_t last_pause[layout::kMaxColumns];
    uint64_t spread[layout::kMaxColumns];  // of a marker's overhead
};

// The caller holds the thread's gate, with its calls settled and signals blocked. Its regions and its
// ledger are left as they were.
void calibrate(Thread& thread, const Settings& settings, Calibration& result);
uint64_t ticks_for_a_pair(Thread& thread, const clock::Clock& clock);

}  // namespace perfregion
