// What two reports can be compared by, and how each of those figures changed in a region.
#pragma once

#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

// Events match by their canonical names, and those of only one side are left out.
std::vector<Measure> measures_of(const Both<Report>& reports);

RegionPair pair_of(const Comparison& comparison, Both<size_t> regions);

}  // namespace perfregion::diff
