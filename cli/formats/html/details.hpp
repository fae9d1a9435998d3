// The data behind the charts of the report's page, as JSON that is safe inside a script element.
#pragma once
#include "cli/formats/output.hpp"
#include "cli/report/report.hpp"

namespace perfregion::html {

// Has an entry for each of the report's order, which is null for a region without charts.
void write_details(const Report& report, Output& out);

}  // namespace perfregion::html
