// The cost of markers and hooks, measured by calling them as the program does.
#pragma once
#include "common/settings/settings.hpp"
#include "preload/bracket/thread.hpp"

namespace perfregion {

// For one reader on one type of core. All zeros knows nothing.
struct Calibration {
    uint64_t known_columns;  // a bit for each; the figures of the others are 0
    Costs costs;
    struct Spread {
        uint64_t overhead;
        uint64_t pair;
    } spreads[kOrigins][layout::kMaxColumns];
    PauseRate last_pause[layout::kMaxColumns];
};

// Adds to `result` what can be measured now on that type of core. Returns false if the thread is interrupted
// so often that no marker gets by with its view.
//
// The caller holds the thread's gate, with its calls settled and signals blocked. Its regions and its
// ledger are left as they were.
bool calibrate(Thread& thread, const Settings& settings, uint32_t core_type, Calibration& result);
uint64_t ticks_for_a_pair(Thread& thread, const clock::Clock& clock);

}  // namespace perfregion
