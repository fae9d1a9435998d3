// The page's section for --hot: each region's functions, and its source with a bar on each line.
#pragma once

#include "cli/formats/output.hpp"
#include "cli/report/report.hpp"

namespace perfregion::html {

void write_hot_section(const Report& report, Output& out);

}  // namespace perfregion::html
