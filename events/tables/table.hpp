// The events of one CPU's folder, or of one file.
#pragma once
#include "events/tables/entry.hpp"
#include "events/tables/files.hpp"

namespace perfregion::tables {

// Arm's standard events have their names and terms filled in. Metrics are left out.
std::vector<Entry> read_table(const fs::path& path);

}  // namespace perfregion::tables
