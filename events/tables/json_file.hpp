// One JSON file: perf's list of entries, or intel/perfmon's object with such a list under "Events".
#pragma once
#include "events/tables/entry.hpp"
#include "events/tables/files.hpp"

namespace perfregion::tables {

// Its events and metrics. Throws, with its name, if it is damaged.
std::vector<Entry> read_entries(const fs::path& file);

}  // namespace perfregion::tables
