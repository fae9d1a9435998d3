// Says which functions and lines account for the changes.
#pragma once

#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

// For the regions whose own code changed most, or for the whole program if no region is common to both sides.
std::vector<std::string> hot_stories(const Comparison& comparison);

}  // namespace perfregion::diff
