// Parsing without the locale, allocation or exceptions.
#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

constexpr std::string_view first_chars(std::string_view text, size_t count) {
    return {text.data(), std::min(count, text.size())};
}

constexpr std::string_view after_chars(std::string_view text, size_t count) {
    text.remove_prefix(std::min(count, text.size()));
    return text;
}

constexpr std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

// Removes the text up to the first separator, and the separator, from `rest`.
constexpr std::string_view take_field(std::string_view& rest, char separator) {
    const std::string_view field = first_chars(rest, rest.find(separator));
    rest = after_chars(rest, field.size() + 1);
    return field;
}

// Digits only, in base 10 or 16.
constexpr std::optional<uint64_t> parse_unsigned(std::string_view text, unsigned base = 10) {
    if (text.empty()) return std::nullopt;
    uint64_t value = 0;
    for (const char c : text) {
        const size_t digit = std::string_view("0123456789abcdef", base).find(lower_case(c));
        if (digit == std::string_view::npos || value > (UINT64_MAX - digit) / base) return std::nullopt;
        value = value * base + digit;
    }
    return value;
}

// A user's text for a message: in quotes, on one line, and short enough to leave room for the fix.
inline Text<176> in_quotes(std::string_view text) {
    constexpr size_t kLongest = 160;
    Text<176> result('\'');
    if (text.size() > kLongest) {
        result.append("...");
        text = after_chars(text, text.size() - kLongest);
        while (!text.empty() && (text.front() & 0xc0) == 0x80) text.remove_prefix(1);  // half a character
    }
    for (const char c : text) result.append(static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? '?' : c);
    return result.append('\'');
}

inline std::string_view file_name_of(std::string_view path) { return after_chars(path, path.rfind('/') + 1); }

}  // namespace perfregion
