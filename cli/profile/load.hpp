#pragma once
#include <filesystem>
#include <span>

#include "cli/profile/profile.hpp"

namespace perfregion {

// Reads and sums a recording, with all its runs. Throws std::runtime_error if there is none.
Profile load_profile(const std::filesystem::path& directory, Breakdown breakdown);

// The same for one or more recordings, which are added up. Throws also if they cannot be.
Profile load_merged_profile(std::span<const std::filesystem::path> directories, Breakdown breakdown);

}  // namespace perfregion
