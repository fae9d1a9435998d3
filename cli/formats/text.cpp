#include "cli/formats/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace perfregion {
namespace {

struct Codes {
    char32_t first;
    char32_t last;
};

// With the line separators and the controls that reorder text.
constexpr Codes kControls[] = {{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
constexpr Codes kZeroWidth[] = {{0x300, 0x36F}, {0x200B, 0x200F}, {0x20D0, 0x20FF}, {0xFE00, 0xFE0F}};
constexpr Codes kDoubleWidth[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},
                                  {0xF900, 0xFAFF}, {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},
                                  {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};

bool is_in(std::span<const Codes> ranges, char32_t code) {
    return std::any_of(ranges.begin(), ranges.end(),
                       [&](Codes range) { return range.first <= code && code <= range.last; });
}

size_t columns_of(char32_t code) {
    if (code < 0x80) return 1;
    return is_in(kZeroWidth, code) ? 0 : is_in(kDoubleWidth, code) ? 2 : 1;
}

std::string with_escapes(std::string_view text, bool doubles_backslashes) {
    std::string out;
    while (!text.empty()) {
        const auto [code, bytes] = take_character(text);
        if ((code == '\\' && doubles_backslashes) || code == '\n' || code == '\t') {
            out += code == '\\' ? "\\\\" : code == '\n' ? "\\n" : "\\t";
        } else if (code == kNotUtf8 || is_in(kControls, code)) {
            for (const char byte : bytes) out += fmt::format("\\x{:02X}", static_cast<unsigned char>(byte));
        } else {
            out += bytes;
        }
    }
    return out;
}

// The longest start of the text that fits.
std::string_view fitting(std::string_view text, size_t width) {
    size_t size = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const auto [code, bytes] = take_character(rest);
        if (columns_of(code) > width) break;
        width -= columns_of(code);
        size += bytes.size();
    }
    return text.substr(0, size);
}

}  // namespace

std::string as_csv_field(std::string_view text) {
    std::string field = as_utf8(text, [](char32_t code) { return code != '\n' && is_in(kControls, code); });
    const size_t first = field.find_first_not_of(" \n");
    if (first != std::string::npos &&
        std::string_view("=+-@'").find(field[first]) != std::string_view::npos) {
        field.insert(field.begin(), '\'');
    }
    if (field.find_first_of("\",;\n") == std::string::npos) return field;
    std::string quoted = "\"";
    for (const char byte : field) quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted += '"';
}

std::string as_printable(std::string_view text) { return with_escapes(text, true); }

std::string as_visible(std::string_view text) { return with_escapes(text, false); }

std::string shell_word(std::string_view text) {
    const auto is_plain = [](unsigned char byte) {
        return std::isalnum(byte) != 0 || byte >= 0x80 ||
               std::string_view("%+,-./:=@_").find(static_cast<char>(byte)) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
    std::string word = "'";
    for (const char byte : text)
        word += byte == '\'' ? std::string_view("'\"'\"'") : std::string_view(&byte, 1);
    return word + "'";
}

size_t width_of(std::string_view text) {
    size_t width = 0;
    while (!text.empty()) width += columns_of(take_character(text).code);
    return width;
}

std::string shortened(std::string_view text, size_t width) {
    if (fitting(text, width).size() == text.size()) return std::string(text);
    return std::string(fitting(text, width - 3)).append("...");
}

std::vector<std::string_view> wrapped(std::string_view text, size_t width) {
    std::vector<std::string_view> lines;
    do {
        std::string_view line = fitting(text, std::max<size_t>(width, 2));
        const size_t space = line.rfind(' ');
        if (line.size() < text.size() && space != std::string_view::npos && space >= line.size() / 2) {
            line = line.substr(0, space + 1);
        }
        lines.push_back(line);
        text.remove_prefix(line.size());
    } while (!text.empty());
    return lines;
}

}  // namespace perfregion
