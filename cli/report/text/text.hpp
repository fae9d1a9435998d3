// Users' text, made safe for each output. Texts that differ still differ afterwards.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace perfregion {

// Spells each byte that is not UTF-8 as U+FFFD and two hexadecimal digits.
std::string as_utf8(std::string_view text);

// The same for control characters too, except newlines; quoted if need be, and never a formula.
std::string as_csv_field(std::string_view text);

// Spells backslashes, control characters and bytes that are not UTF-8 as C does.
std::string as_printable(std::string_view text);

// These take printable text, and count a terminal's columns whatever the locale.
size_t width_of(std::string_view text);
std::string shortened(std::string_view text, size_t width);
// Breaks at spaces where it can, and keeps them at the ends of the lines.
std::vector<std::string_view> wrapped(std::string_view text, size_t width);

}  // namespace perfregion
