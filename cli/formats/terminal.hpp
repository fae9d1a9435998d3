// Lays out sheets and sentences within a terminal's width.
#pragma once

#include <string_view>

#include "cli/formats/output.hpp"
#include "cli/formats/sheet.hpp"

namespace perfregion {

// The text with its colour, if the page has any.
std::string toned(const Output& out, Tone tone, std::string_view text);

// The columns that were printed, and those that had figures and no room.
struct PrintedColumns {
    std::vector<size_t> shown, left_out;
};

// Neither prints a column that is empty in every row. The first has all others, in as many blocks as they
// take.
PrintedColumns print_sheet(Output& out, const Sheet& sheet);
PrintedColumns print_one_block(Output& out, const Sheet& sheet);

// Wraps printable text, with the lines after the first indented by the width of `lead`.
void print_paragraph(Output& out, std::string_view lead, std::string_view text, Tone lead_tone = Tone::plain);

}  // namespace perfregion
