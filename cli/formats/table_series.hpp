#pragma once
#include "cli/formats/output.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

// The table of what --series kept: each event's median, p99 and course, and the cold first calls.
void print_series(const Profile& profile, Output& out);

}  // namespace perfregion
