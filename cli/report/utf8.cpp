#include "cli/report/utf8.hpp"

#include <fmt/format.h>

#include <array>

namespace perfregion {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

// `rest` follows the character.
bool spells_a_byte(const Character& character, std::string_view rest) {
    return character.bytes == kReplacement && rest.size() >= 2 &&
           rest.substr(0, 2).find_first_not_of("0123456789ABCDEF") == std::string_view::npos;
}

}  // namespace

Character take_character(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    char32_t code = length == 1 ? lead : lead & (0x7FU >> length);
    bool valid = length == 1 || (lead >= 0xC0 && lead < 0xF8 && length <= text.size());
    for (size_t i = 1; valid && i < length; ++i) {
        const auto next = static_cast<unsigned char>(text[i]);
        valid = (next & 0xC0) == 0x80;
        code = code << 6 | (next & 0x3F);
    }
    constexpr std::array<char32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
    valid = valid && code >= kLeast[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    const Character character{valid ? code : kNotUtf8, text.substr(0, valid ? length : 1)};
    text.remove_prefix(character.bytes.size());
    return character;
}

std::string as_utf8(std::string_view text, bool (*is_unsafe)(char32_t)) {
    std::string out;
    while (!text.empty()) {
        const Character character = take_character(text);
        const bool is_safe = character.code != kNotUtf8 && !spells_a_byte(character, text) &&
                             (is_unsafe == nullptr || !is_unsafe(character.code));
        if (is_safe) out += character.bytes;
        for (const char byte : is_safe ? "" : character.bytes)
            out += fmt::format("{}{:02X}", kReplacement, static_cast<unsigned char>(byte));
    }
    return out;
}

std::string from_utf8(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const Character character = take_character(text);
        if (spells_a_byte(character, text)) {
            out += static_cast<char>(std::stoi(std::string(text.substr(0, 2)), nullptr, 16));
            text.remove_prefix(2);
        } else {
            out += character.bytes;
        }
    }
    return out;
}

}  // namespace perfregion
