#pragma once
#include <string>

#include "binary/search/search.hpp"

namespace perfregion {

// The loops of the matches in one file, with their lines, their nesting and whether they can be probed.
std::string loop_listing_of(const binary::Object& object, const binary::Matches& matches, bool can_preload);

}  // namespace perfregion
