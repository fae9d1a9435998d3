// The table of one file's functions: how each would be hooked, or why it would not.
#pragma once
#include <string>

#include "common/symbols/pattern.hpp"

namespace perfregion {

// `can_preload` is false if the library cannot enter the program at all.
std::string listing_of(const symbols::Object& object, const symbols::Matches& matches, bool can_preload);

}  // namespace perfregion
