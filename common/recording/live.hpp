// The folder on tmpfs that holds a run's process files while they change: /dev/shm/perfregion-RUN/SECRET.
// The launcher holds a shared flock on it for as long as the program runs.
#pragma once
#include "common/recording/manifest.hpp"

namespace perfregion {

inline constexpr const char* kLiveRoot = "/dev/shm";

inline Text<64> live_parent_of(uint64_t run) { return Text<64>(kLiveRoot, "/perfregion-", Hex{run}); }

// tmpfs is the program's too. We keep to a small part of it, unless there is nowhere else to record.
enum class Need { ordinary, last_resort };

// Whether a file there, which has `size` bytes, may take `more`.
bool live_file_may_grow(int fd, uint64_t size, uint64_t more, Need need);

// A manifest may say anything, so this opens only a folder that the launcher of that very run made.
sys::File open_live_folder(const ManifestHead& head);

enum class Leftovers { keep, discard };

// Does nothing while the launcher runs, or while files are left that are to be kept.
void remove_live_folder(const ManifestHead& head, Leftovers leftovers);

}  // namespace perfregion
