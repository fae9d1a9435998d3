// Names are bytes, and JSON is UTF-8. Each spelling leads back to its bytes.
#pragma once

#include <string>
#include <string_view>

namespace perfregion {

inline constexpr char32_t kNotUtf8 = 0xFFFFFFFF;

struct Character {
    char32_t code;
    std::string_view bytes;
};

// Removes the first character, or else one byte, from a text that is not empty.
Character take_character(std::string_view& text);

// Spells each byte that is not UTF-8, and those of the characters that `is_unsafe` picks, as U+FFFD and two
// hexadecimal digits.
std::string as_utf8(std::string_view text, bool (*is_unsafe)(char32_t) = nullptr);
std::string from_utf8(std::string_view text);

}  // namespace perfregion
