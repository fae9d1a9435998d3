// Calls the markers through the public header, so that the glue around them is the program's.
#pragma once
#include "preload/calibration/calibration.hpp"
#include "preload/calibration/readings.hpp"
#include "preload/calibration/scratch_tree.hpp"

namespace perfregion {

void run_empty_region();

class MarkerTrial {
public:
    MarkerTrial(const ScratchTree& scratch, bool with_skipping);
    void run_round(uint32_t empties);
    // Returns false if some bracket was always disturbed.
    bool insist();
    // Returns false if a cost is not known.
    bool conclude(uint32_t column, Calibration& result) const;

private:
    // Calls visit(expected, scenario, readings) for each scenario of one region that has to do with a view.
    template <class Visit>
    void for_each_view_bracket(Visit visit);
    void run_detours();
    void insist_on_parents();
    void conclude_detours(Differences& in, uint32_t column, Costs& costs) const;
    Readings& readings_of(Detour detour) { return detours_[static_cast<uint32_t>(detour)]; }

    const ScratchTree& scratch_;
    Thread& thread_;
    uint32_t rounds_ = 0;
    uint32_t unrelated_ = 0;
    Slot* to_skip_ = nullptr;
    Readings empty_, nested_, crossed_first_, crossed_second_, slow_, skipped_, prompt_;
    Readings detours_[kDetours];
};

}  // namespace perfregion
