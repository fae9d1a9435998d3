// The patterns in a value of --function, --lap or --loop.
#pragma once
#include <string_view>

#include "common/base/strings.hpp"
#include "common/recording/layout.hpp"
#include "common/values/lists.hpp"

namespace perfregion {

struct PatternList {
    layout::Origin origin;
    std::string_view patterns;
};

// Removes the first of some loops, and returns it trimmed. A file's name may have a comma, so one divides
// only after a line or an address.
std::string_view take_loop(std::string_view& loops);

// Whether it is either several functions, or one with a comma in its name. Only a file's symbols can tell.
inline bool may_be_several(std::string_view pattern, layout::Origin origin) {
    return origin != layout::Origin::loop && is_list(pattern);
}

// A ; always divides. A pattern that may be several comes whole, and then each of its items.
template <class Visit>
void for_each_pattern(PatternList list, Visit visit) {
    while (!list.patterns.empty()) {
        std::string_view text = trimmed(take_field(list.patterns, ';'));
        while (list.origin == layout::Origin::loop && !text.empty()) {
            if (const std::string_view loop = take_loop(text); !loop.empty()) visit(loop);
        }
        if (!text.empty()) visit(text);
        if (may_be_several(text, list.origin)) for_each_item(text, visit);
    }
}

}  // namespace perfregion
