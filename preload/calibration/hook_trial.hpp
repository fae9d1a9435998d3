// Calls a function that is hooked as the program's are, or has a probed loop, and the same function plain.
#pragma once
#include "preload/calibration/calibration.hpp"
#include "preload/calibration/readings.hpp"
#include "preload/calibration/scratch_tree.hpp"

namespace perfregion {

class HookTrial {
public:
    HookTrial(const ScratchTree& scratch, Origin origin, bool with_skipping, bool with_splitting);
    void run_round(uint32_t empties);
    // Returns false if the bracket was always disturbed.
    bool insist();
    // Returns false if a cost is not known.
    bool conclude(uint32_t column, Calibration& result) const;

private:
    template <class Work>
    void with_empty_function(Work work);

    const ScratchTree& scratch_;
    Origin origin_;
    bool with_splitting_;
    Hook& hook_;
    Slot* to_skip_ = nullptr;
    Readings empty_;
    // Of a marker's region around the calls.
    Readings plain_once_, once_, plain_fast_, fast_, uncached_, skipped_, idle_, split_, slow_split_;
};

}  // namespace perfregion
