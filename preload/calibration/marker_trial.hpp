// Calls the markers through the public header, so that the glue around them is the program's.
#pragma once
#include "preload/calibration/calibration.hpp"
#include "preload/calibration/readings.hpp"
#include "preload/calibration/rehearsal.hpp"

namespace perfregion {

void run_empty_region();

class MarkerTrial {
public:
    MarkerTrial(const Rehearsal& rehearsal, bool with_skipping);
    void run_round(uint32_t empties);
    void insist();
    // Returns false if a cost is not known.
    bool conclude(uint32_t column, Calibration& result) const;

private:
    Thread& thread_;
    bool has_late_path_;
    uint32_t unrelated_ = 0;
    Slot* to_skip_ = nullptr;
    Readings empty_, nested_, crossed_first_, crossed_second_, slow_, prompt_, late_, skipped_;
};

}  // namespace perfregion
