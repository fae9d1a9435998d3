// From sampled stacks to the functions and loops that were around each sample.
#pragma once
#include "cli/run/auto/choice.hpp"
#include "cli/run/sampling/stacks.hpp"

namespace perfregion::automatic {

Survey survey_of(const sampling::StackCounts& stacks, double sample_nanoseconds);

}  // namespace perfregion::automatic
