#include "preload/sites/label.hpp"

#include <algorithm>

#include "common/base/strings.hpp"
#include "preload/support/peeking.hpp"

namespace perfregion {
namespace {

constexpr std::string_view kOfNull = "[(null)]";
constexpr std::string_view kOfUnreadable = "[(unreadable)]";

// Without the start of a UTF-8 character whose end was cut off.
std::string_view whole_characters(std::string_view text) {
    constexpr size_t kLongestCharacter = 4;
    for (size_t kept = 1; kept < kLongestCharacter && kept <= text.size(); ++kept) {
        const auto byte = static_cast<uint8_t>(text[text.size() - kept]);
        if ((byte & 0xc0) == 0x80) continue;
        const size_t needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
        return kept < needed ? first_chars(text, text.size() - kept) : text;
    }
    return text;
}

}  // namespace

std::string_view LabelWriter::in_brackets(std::initializer_list<std::string_view> parts) {
    char* end = label_;
    *end++ = '[';
    for (const std::string_view part : parts) end = std::ranges::copy(part, end).out;
    *end++ = ']';
    return {label_, end};
}

std::string_view LabelWriter::of_integer(uint64_t value, bool is_signed) {
    const auto digits = is_signed ? Text<24>(static_cast<int64_t>(value)) : Text<24>(value);
    return in_brackets({digits.view()});
}

std::string_view LabelWriter::of_text_at(uintptr_t address, int thread_id) {
    if (address == 0) return kOfNull;
    const PeekedText peeked = peek_text(address, peeked_, thread_id);
    const std::string_view text(peeked_, peeked.size);
    if (!peeked.is_whole && text.empty()) return kOfUnreadable;
    if (!peeked.is_whole) return in_brackets({whole_characters(first_chars(text, kMaxSplitText)), "..."});
    const std::string_view label = in_brackets({text});
    const bool is_reserved = label == kOtherLabel || label == kOfNull || label == kOfUnreadable;
    return is_reserved ? in_brackets({"\"", text, "\""}) : label;
}

}  // namespace perfregion
