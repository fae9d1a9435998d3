// Moves finished process files from a run's live folder on tmpfs into its recording.
#pragma once
#include <filesystem>

#include "common/base/sys.hpp"

namespace perfregion {

// Files that a process can still change stay where they are, and so do those that cannot be copied.
// Returns 0, or the errno of a copy that failed.
int collect_live_files(const std::filesystem::path& directory) noexcept;

// The same for folders that are open, where no path leads to them any more.
int collect_files(const sys::File& live, const sys::File& recording, uint64_t run) noexcept;

}  // namespace perfregion
