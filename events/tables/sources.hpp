// From the path that the user named to the tables of each type of core.
#pragma once
#include "events/tables/mapfile.hpp"

namespace perfregion::tables {

// A list for each core, of which some may be empty. Throws if all are.
std::vector<std::vector<Source>> find_sources(const fs::path& named, const std::vector<Core>& cores);

}  // namespace perfregion::tables
