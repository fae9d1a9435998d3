// The folder on tmpfs that holds a run's process files while they change: /dev/shm/perfregion-RUN/SECRET.
// The launcher holds a shared flock on it for as long as the program runs.
#pragma once
#include "common/recording/manifest.hpp"

namespace perfregion {

inline constexpr const char* kLiveRoot = "/dev/shm";

inline Text<64> live_parent_of(uint64_t run) { return Text<64>(kLiveRoot, "/perfregion-", Hex{run}); }

// A manifest may say anything, so this opens only a folder that the launcher of that very run made.
sys::File open_live_folder(const ManifestHead& head);

enum class Leftovers { keep, discard };

// Does nothing while the launcher runs, or while files are left that are to be kept.
void remove_live_folder(const ManifestHead& head, Leftovers leftovers);

}  // namespace perfregion
