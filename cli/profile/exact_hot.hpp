// Makes the simulator's counts by address add up to each region's self.
#pragma once

#include "cli/recording/process.hpp"

namespace perfregion {

// Calibration takes a constant off for each marker, and the simulator leaves out the instructions that it
// knows as a marker's. Where the two differ, an excess is taken from the instructions that lead to our code,
// and a shortfall is added as Code::unattributed. Samples are returned as they are.
std::vector<recorded::HotCounts> reconciled_hot(const recorded::Process& process);

}  // namespace perfregion
