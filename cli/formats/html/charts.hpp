// The data behind the charts of the report's page.
#pragma once
#include <vector>

#include "cli/formats/json_writer.hpp"
#include "cli/report/report.hpp"

namespace perfregion::html {

// An object with a member for each of the costliest of these regions, named by its index: a list by event.
Json json_charts(const Report& report, std::vector<size_t> regions);

}  // namespace perfregion::html
