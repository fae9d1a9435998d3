// Names in messages.
#pragma once
#include <string>
#include <string_view>

#include "common/base/strings.hpp"

namespace perfregion::binary {

inline std::string in_message(std::string_view text) { return std::string(in_quotes(text).view()); }

inline std::string_view file_name_of(std::string_view path) { return after_chars(path, path.rfind('/') + 1); }

}  // namespace perfregion::binary
