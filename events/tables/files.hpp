// Reading the tables' files, and complaining of them by name.
#pragma once
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace perfregion::tables {

namespace fs = std::filesystem;

// `complaint` goes on from the path's name.
std::runtime_error error_in(const fs::path& path, std::string_view complaint);
std::runtime_error damage_in(const fs::path& file, std::string_view what);

// Without a byte order mark.
std::string read_text(const fs::path& file);

// Sorted, and without those of its subfolders.
std::vector<fs::path> json_files_in(const fs::path& folder);

}  // namespace perfregion::tables
