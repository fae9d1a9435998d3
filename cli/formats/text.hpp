// Users' text, made safe for each output. Texts that differ still differ afterwards.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "cli/report/utf8.hpp"

namespace perfregion {

// As UTF-8, with control characters but newlines spelled out too; quoted if need be, and never a formula.
std::string as_csv_field(std::string_view text);

// Spells backslashes, control characters and bytes that are not UTF-8 as C does.
std::string as_printable(std::string_view text);

// The same for source code, whose backslashes stay as they are.
std::string as_visible(std::string_view text);

// As a shell would need it, with quotes only where it does.
std::string shell_word(std::string_view text);

// These take printable text, and count a terminal's columns whatever the locale.
size_t width_of(std::string_view text);
std::string shortened(std::string_view text, size_t width);
// Breaks at spaces where it can, and keeps them at the ends of the lines.
std::vector<std::string_view> wrapped(std::string_view text, size_t width);

}  // namespace perfregion
