// The table of one file's functions: how each would be hooked, or why it would not.
#pragma once
#include <string>

#include "binary/search/search.hpp"

namespace perfregion {

// `can_preload` is false if the library cannot enter the program at all.
std::string listing_of(const binary::Object& object, const binary::Pattern& pattern,
                       const binary::Matches& matches, bool can_preload);

}  // namespace perfregion
