// Names in messages.
#pragma once
#include <string>
#include <string_view>

#include "common/base/strings.hpp"

namespace perfregion::binary {

inline std::string in_message(std::string_view text) { return std::string(in_quotes(text).view()); }

// Of a long one it keeps the start, where the function's own name is.
inline std::string function_in_message(std::string_view name, size_t longest = 156) {
    if (name.size() <= longest) return in_message(name);
    while (longest > 0 && (name[longest] & 0xc0) == 0x80) --longest;  // half a character
    return in_message(std::string(name.substr(0, longest)) + "...");
}

}  // namespace perfregion::binary
