// A coroutine or a fiber may take a call to another thread. The thread that sees its end leaves a note, so
// that the one that began it does not put all its later regions inside it.
#pragma once
#include <cstdint>

#include "preload/regions/tree.hpp"

namespace perfregion {

// `stack` is the caller's stack pointer, and `ticks` the time of that end.
void note_end_without_begin(const Name& name, uintptr_t stack, uint64_t ticks);

// Whether such an end has come since this open call began. Each note serves once.
bool has_ended_elsewhere(Slot& open);

}  // namespace perfregion
