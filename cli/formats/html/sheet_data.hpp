// A sheet as JSON, from which the page draws only the rows that are in view.
#pragma once

#include "cli/formats/json_writer.hpp"
#include "cli/formats/sheet.hpp"

namespace perfregion::html {

// Most cells recur, so `cells` has each once: [text, mark, value, class, hint], without the last ones that
// are empty. A row is [label, depth, an index into `cells` for each column]. A column with no text is null.
Json json_sheet(const Sheet& sheet);

}  // namespace perfregion::html
