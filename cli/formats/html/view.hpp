// The tree or the flat list of the report's page, as JSON.
#pragma once

#include <set>

#include "cli/formats/json_writer.hpp"
#include "cli/report/report.hpp"

namespace perfregion::html {

// The sheet with its notes, which of its columns and rows are of what, and the charts of the regions.
// Those with a name in `charted_elsewhere` get none.
Json json_view(const Report& report, const std::set<std::string_view>& charted_elsewhere = {});

}  // namespace perfregion::html
