// Who called a region. This runs inside a slow begin's pause, with hooks muted, and moves to a stack of its
// own. Like all of that path it must keep errno and every vector register.
#pragma once
#include <cstdint>
#include <span>

#include "preload/storage/store.hpp"

namespace perfregion {

// Loads the unwinder. Without one, only the first address is captured.
Problem prepare_callers();

// Fills the start of `addresses` with return addresses, from `first` outwards, and returns that part.
// `skipped_frames` of the program's lie within `first`.
std::span<const uintptr_t> capture_callers(uintptr_t first, std::span<uintptr_t> addresses,
                                           size_t skipped_frames);

// Returns the offset of a record from which another process can name these places, or 0 out of space.
uint64_t record_callers(Store& store, std::span<const uintptr_t> addresses);

}  // namespace perfregion
