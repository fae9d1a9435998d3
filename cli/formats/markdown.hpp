// Text and sheets for a pull request.
#pragma once

#include "cli/formats/output.hpp"
#include "cli/formats/sheet.hpp"

namespace perfregion::markdown {

// Users' text goes in one, since even escaped text can become a link or a mention.
std::string code_span(std::string_view text, bool in_table = false);

// The sheet has two levels. A row of the first has no cells, and is named beside the first row under it.
void write_sheet(Output& out, const Sheet& sheet, std::string_view inner_heading);

}  // namespace perfregion::markdown
