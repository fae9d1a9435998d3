#pragma once
#include "cli/commands/probe/loop_results.hpp"

namespace perfregion::probe {

LoopResults run_topdown_loops(bool quick);
LoopResults run_flop_loop(bool quick);

}  // namespace perfregion::probe
