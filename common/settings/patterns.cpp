#include "common/settings/patterns.hpp"

namespace perfregion {
namespace {

bool has_line_or_address(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with("loop:")) text.remove_prefix(sizeof "loop:" - 1);
    text = trimmed(first_chars(text, text.rfind('@')));
    if (equal_ignoring_case(first_chars(text, 2), "0x"))
        return parse_unsigned(after_chars(text, 2), 16).has_value();
    if (text.ends_with(':')) text.remove_suffix(1);
    const size_t colon = text.rfind(':');
    return colon != std::string_view::npos && parse_unsigned(trimmed(after_chars(text, colon + 1)));
}

}  // namespace

std::string_view take_loop(std::string_view& loops) {
    size_t end = loops.find_first_of(kDividers);
    while (end != std::string_view::npos) {
        const std::string_view before = trimmed(first_chars(loops, end));
        if (before.empty() || has_line_or_address(before)) break;
        end = loops.find_first_of(kDividers, end + 1);
    }
    const std::string_view loop = first_chars(loops, end);
    loops = after_chars(loops, loop.size() + 1);
    return trimmed(loop);
}

}  // namespace perfregion
