#pragma once
#include "cli/commands/probe/chain_results.hpp"

namespace perfregion::probe {

// Runs every region of kChainRegions, and times the same chains without markers.
ChainResults run_chains();

}  // namespace perfregion::probe
