// Globs with *, ? and [a-z], without the locale. Nothing is special about / or \.
#pragma once
#include <string_view>

#include "common/base/strings.hpp"

namespace perfregion {

// The size of the class that `glob` begins with, or 0. `[]` is none, as in operator[].
constexpr size_t class_size(std::string_view glob) {
    if (!glob.starts_with('[')) return 0;
    const size_t close = glob.find(']');
    return close == std::string_view::npos || close == 1 ? 0 : close + 1;
}

constexpr bool has_wildcard(std::string_view text) {
    for (; !text.empty(); text.remove_prefix(1)) {
        if (text.front() == '*' || text.front() == '?' || class_size(text) != 0) return true;
    }
    return false;
}

// How much of the glob one character uses up, or 0 if it does not fit.
constexpr size_t glob_step(std::string_view glob, char c) {
    const size_t size = class_size(glob);
    if (size == 0) return glob.starts_with('?') || glob.starts_with(c) ? 1 : 0;
    const bool is_negated = glob[1] == '!' || glob[1] == '^';
    bool is_member = false;
    for (size_t i = is_negated ? 2 : 1; i + 1 < size; ++i) {
        const char low = glob[i];
        if (i + 3 < size && glob[i + 1] == '-') i += 2;
        is_member = is_member || (c >= low && c <= glob[i]);
    }
    return is_member != is_negated ? size : 0;
}

constexpr bool glob_matches(std::string_view glob, std::string_view text) {
    // Only the last star is ever tried again, so the time is at most the product of the sizes.
    bool has_star = false;
    std::string_view glob_after_star;
    std::string_view text_after_star;
    while (!text.empty()) {
        if (glob.starts_with('*')) {
            has_star = true;
            glob = glob_after_star = after_chars(glob, 1);
            text_after_star = text;
        } else if (const size_t used = glob_step(glob, text.front())) {
            glob.remove_prefix(used);
            text.remove_prefix(1);
        } else if (has_star) {
            glob = glob_after_star;
            text = text_after_star = after_chars(text_after_star, 1);
        } else {
            return false;
        }
    }
    return glob.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace perfregion
