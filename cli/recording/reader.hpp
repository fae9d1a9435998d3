// Reads a recording's directory, one process at a time.
#pragma once
#include <filesystem>
#include <functional>
#include <vector>

#include "cli/recording/manifest.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

// Throws std::runtime_error if `directory` holds no recording that can be read.
Manifest read_manifest(const std::filesystem::path& directory);

// Visits the run's processes in the order in which they started, and returns what was wrong with their files.
std::vector<Warning> read_processes(const std::filesystem::path& directory, const Manifest& manifest,
                                    const std::function<void(const recorded::Process&)>& visit);

}  // namespace perfregion
