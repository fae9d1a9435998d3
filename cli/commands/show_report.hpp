// From recordings to a printed report: what `run` and `report` share.
#pragma once

#include <filesystem>
#include <span>

#include "cli/commands/options.hpp"

namespace perfregion {

// These throw std::runtime_error.
void show_report(std::span<const std::filesystem::path> directories, const ReportStyle& style,
                 int descriptor);
// Again and again, until no process can add to the recordings.
void watch_report(std::span<const std::filesystem::path> directories, const ReportStyle& style,
                  int descriptor);

}  // namespace perfregion
