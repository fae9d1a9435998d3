#pragma once
#include "cli/formats/output.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

// A second table, with each region's min, mean and max over the ranks.
void print_ranks(const Profile& profile, Output& out);

}  // namespace perfregion
