#pragma once
#include <filesystem>

#include "cli/analysis/profile.hpp"

namespace perfregion {

// Reads and sums a recording, with all its runs. Throws std::runtime_error if there is none.
Profile load_profile(const std::filesystem::path& directory, Breakdown breakdown);

}  // namespace perfregion
