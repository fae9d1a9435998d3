// Which rows go on one screen.
#pragma once

#include "cli/formats/regions/region_sheet.hpp"

namespace perfregion {

struct ScreenRows {
    std::vector<RowSubject> rows;  // in the report's order
    std::string rest;              // sums up the others, if there are any
};

// Takes the regions and callers that rank first, each with its ancestors. A region's threads and processes,
// which are there only on request, come with it and count for no row.
ScreenRows screen_rows(const Report& report, size_t most);

}  // namespace perfregion
