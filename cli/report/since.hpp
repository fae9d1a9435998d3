// `report --since`: takes an earlier report of the same run out of a profile.
#pragma once
#include "cli/profile/profile.hpp"
#include "cli/report/saved/saved_report.hpp"

namespace perfregion {

// Throws std::runtime_error if `earlier` is of another run, or lacks something that must be subtracted.
void subtract_earlier(Profile& profile, const saved::Report& earlier);

}  // namespace perfregion
