#include "common/values/lists.hpp"

#include <algorithm>
#include <cstddef>

#include "common/base/strings.hpp"

namespace perfregion {
namespace {

constexpr bool is_one_of(char c, std::string_view chars) { return chars.find(c) != std::string_view::npos; }

constexpr bool is_in_identifier(char c) {
    return is_one_of(lower_case(c), "abcdefghijklmnopqrstuvwxyz0123456789_");
}

// The size of the name of an operator at `at`, if it has a comma or an angle that is no bracket; or 0.
size_t operator_size(std::string_view text, size_t at) {
    constexpr std::string_view kWord = "operator";
    std::string_view rest = after_chars(text, at);
    if (rest.starts_with("->")) return 2;
    if (!rest.starts_with(kWord) || (at != 0 && is_in_identifier(text[at - 1]))) return 0;
    rest.remove_prefix(kWord.size());
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    for (const std::string_view sign : {"<=>", "<<", ">>", "<", ">", ","}) {
        if (rest.starts_with(sign)) return text.size() - at - rest.size() + sign.size();
    }
    return 0;
}

bool is_comma_of_number(std::string_view text, size_t at) {
    constexpr std::string_view kFigures = "0123456789";
    const std::string_view next = first_chars(after_chars(text, at + 1), 2);
    return text[at] == ',' && at != 0 && is_one_of(text[at - 1], kFigures) && !next.empty() &&
           is_one_of(next.front(), kFigures) && !equal_ignoring_case(next, "0x");
}

struct FirstItem {
    size_t size = 0;
    bool closes_too_many = false;
};

FirstItem first_item_of(std::string_view list) {
    FirstItem item;
    size_t depth = 0;
    for (size_t at = 0; at < list.size(); at += std::max<size_t>(operator_size(list, at), 1)) {
        if (depth == 0 && is_one_of(list[at], kDividers) && !is_comma_of_number(list, at))
            return {at, item.closes_too_many};
        if (is_one_of(list[at], "(<[{")) ++depth;
        if (!is_one_of(list[at], ")>]}")) continue;
        item.closes_too_many |= depth == 0;
        depth -= depth == 0 ? 0 : 1;
    }
    return {list.size(), item.closes_too_many};
}

}  // namespace

std::string_view take_item(std::string_view& list) {
    const std::string_view item = first_chars(list, first_item_of(list).size);
    list = after_chars(list, item.size() + 1);
    return trimmed(item);
}

bool is_list(std::string_view text) {
    if (first_item_of(text).size == text.size()) return false;
    while (!text.empty()) {
        const FirstItem item = first_item_of(text);
        if (item.closes_too_many) return false;
        text = after_chars(text, item.size + 1);
    }
    return true;
}

}  // namespace perfregion
