// Reads the runs that --repeat and --passes made after the first.
#pragma once
#include <filesystem>
#include <functional>

#include "cli/profile/profile.hpp"

namespace perfregion {

using LoadRun = std::function<Profile(const std::filesystem::path&)>;

// Merges the runs that finished into `first`, which is that of `directory` itself.
Profile with_later_runs(Profile first, const std::filesystem::path& directory, const LoadRun& load);

}  // namespace perfregion
