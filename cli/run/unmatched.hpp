#pragma once
#include <filesystem>
#include <vector>

#include "cli/run/program.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {

// A `no-match` warning for each pattern that no process of the recording has matched, and a `partly-hooked`
// one if only wrappers such as `env` had the library.
std::vector<LaunchWarning> unmatched_patterns(const Settings& settings, const Program& program,
                                              const std::filesystem::path& recording);

}  // namespace perfregion
