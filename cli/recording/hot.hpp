// Where in the code events happened, by address: samples, or under simulation exact counts.
#pragma once

#include <filesystem>
#include <map>

#include "cli/recording/manifest.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

// By the name of their process's file. That is empty for those that belong to no such file.
using HotByProcess = std::map<std::string, std::vector<recorded::HotCounts>>;

// Reads a recording's hot files, and adds what was wrong with them to `warnings`.
HotByProcess read_hot_files(const std::filesystem::path& directory, std::vector<Warning>& warnings);

// False if some line was damaged, and is left out.
bool parse_hot_file(std::string_view text, HotByProcess& counts);

}  // namespace perfregion
