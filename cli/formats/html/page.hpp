// The shell of an HTML page that needs no network: its style, its text and its sortable tables.
// Every function here takes plain text, and escapes it.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/output.hpp"
#include "cli/formats/sheet.hpp"

namespace perfregion::html {

// Safe between tags and in a quoted attribute. Control characters are spelled as in the terminal.
std::string escaped(std::string_view text);

void begin_page(Output& out, std::string_view title, std::string_view subtitle = {});
// `script` is JavaScript of our own, which runs after the shell's.
void end_page(Output& out, std::string_view script = {});

void begin_section(Output& out, std::string_view heading);
void end_section(Output& out);

void paragraph(Output& out, std::string_view text, Tone tone = Tone::plain);

// A click on a heading sorts. Rows come depth first, and stay under their parents, which can be folded.
// Returns the columns that it has: those that are not empty.
std::vector<size_t> write_sheet(Output& out, const Sheet& sheet, std::string_view id);

}  // namespace perfregion::html
