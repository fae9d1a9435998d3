// The shell of an HTML page that needs no network: its style, its text and its scripts.
// Every function here takes plain text, and escapes it.
#pragma once
#include <string>
#include <string_view>

#include "cli/formats/output.hpp"
#include "cli/formats/sheet.hpp"

namespace perfregion::html {

// Safe between tags and in a quoted attribute. Control characters are spelled as in the terminal.
std::string escaped(std::string_view text);

void begin_page(Output& out, std::string_view title, std::string_view subtitle = {});
void end_page(Output& out);

// `script` is JavaScript of our own, and is not escaped. It may use the shell's tables.
void write_script(Output& out, std::string_view script);
// For a later script to read.
void write_data(Output& out, std::string_view id, std::string_view json);

void begin_section(Output& out, std::string_view heading);
void end_section(Output& out);

void paragraph(Output& out, std::string_view text, Tone tone = Tone::plain);

// A plain table, for a few rows of text.
void write_sheet(Output& out, const Sheet& sheet, std::string_view id);

std::string_view class_of(Tone tone);

}  // namespace perfregion::html
