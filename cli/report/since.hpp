// `report --since`: takes an earlier report of the same run out of a report.
#pragma once

#include "cli/report/report.hpp"

namespace perfregion {

// Throws std::runtime_error if `earlier` is of another run, or lacks something that must be subtracted.
void subtract_earlier(Report& report, Report earlier);

}  // namespace perfregion
