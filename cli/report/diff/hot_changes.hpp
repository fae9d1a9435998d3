// Which functions and lines account for a change, where both sides have --hot.
#pragma once

#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

struct SiteChange {
    Site site;  // as the new side has it, unless it went
    Both<double> value{};

    double difference() const { return value[1] - value[0]; }
};

// Only what changed beyond noise, the largest difference first.
struct HotChange {
    std::string_view event;
    // What the values count, per call or operation as the region's events do. Samples are turned into shares
    // of the region's own time or count; where it has none, they stay "samples".
    std::string_view unit;
    bool is_duration = false;
    Both<double> total{};
    std::vector<SiteChange> functions = {}, lines = {};
};

// One for each event in which something changed: in the region's own code, or for null in the whole program.
std::vector<HotChange> hot_changes(const Comparison& comparison, const RegionPair* region);

}  // namespace perfregion::diff
