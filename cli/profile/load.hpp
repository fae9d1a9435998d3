// From folders to a profile, with the runs that --repeat and --passes made after the first.
#pragma once

#include <filesystem>
#include <span>

#include "cli/profile/profile.hpp"

namespace perfregion {

// Several recordings are added up. Throws std::runtime_error if one is none, or if they cannot be.
Profile load_profile(std::span<const std::filesystem::path> directories, Breakdown breakdown);

}  // namespace perfregion
