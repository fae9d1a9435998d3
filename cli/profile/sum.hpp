// Adds up recordings, and the ranks in them, as one run.
#pragma once
#include <filesystem>
#include <span>

#include "cli/profile/profile.hpp"

namespace perfregion {

// Throws std::runtime_error if one is no recording, or if they cannot be added up.
Profile sum_recordings(std::span<const std::filesystem::path> recordings, Breakdown breakdown);

}  // namespace perfregion
