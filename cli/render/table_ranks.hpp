#pragma once
#include "cli/analysis/profile.hpp"
#include "cli/render/output.hpp"

namespace perfregion {

// A second table, with each region's min, mean and max over the ranks.
void print_ranks(const Profile& profile, Output& out);

}  // namespace perfregion
