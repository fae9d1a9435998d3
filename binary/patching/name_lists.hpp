#pragma once
#include <string_view>

#include "common/base/strings.hpp"

namespace perfregion::binary {

// `names` are separated by spaces, and each may end in * for any rest.
inline bool lists(std::string_view names, std::string_view name) {
    while (!names.empty()) {
        const std::string_view listed = take_field(names, ' ');
        if (listed.ends_with('*') ? name.starts_with(first_chars(listed, listed.size() - 1)) : name == listed)
            return true;
    }
    return false;
}

}  // namespace perfregion::binary
