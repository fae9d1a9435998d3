// Moves finished process files from a run's live folder on tmpfs into its recording.
#pragma once
#include <filesystem>

namespace perfregion {

// Files that a process can still change stay where they are, and so do those that cannot be copied.
// Returns 0, or the errno of a copy that failed.
int collect_live_files(const std::filesystem::path& directory) noexcept;

}  // namespace perfregion
