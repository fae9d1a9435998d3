// Which functions and lines account for a change, where both sides have --hot.
#pragma once

#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

struct SiteChange {
    Site site;  // as the new side has it, unless it went
    Both<double> value{};

    double difference() const { return value[1] - value[0]; }
};

// Only what changed beyond noise, the largest difference first. Values are per call or operation, as the
// region's events are, and a sample counts for its period.
struct HotChange {
    std::string_view event;
    bool is_duration = false;
    Both<double> total{};
    std::vector<SiteChange> functions = {}, lines = {};
};

// One for each event in which something changed: in the region's own code, or for null in the whole program.
std::vector<HotChange> hot_changes(const Comparison& comparison, const RegionPair* region);

}  // namespace perfregion::diff
