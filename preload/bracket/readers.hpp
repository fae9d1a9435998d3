#pragma once
#include <perfregion.h>

#include "preload/bracket/thread.hpp"

// perfregion_abi_v1, to be reached without the GOT.
extern "C" [[gnu::visibility("hidden")]] perfregion_abi perfregion_own_abi;

namespace perfregion {

// For time and `counters` hardware counters by rdpmc, and nothing else. Null if there are too many.
const Reader* tuned_reader(uint32_t counters, bool series);
// For everything.
const Reader& general_reader(bool series);

// Markers for any thread, whatever its reader or state.
void begin_anywhere(const char* name);
void end_anywhere(const char* name, uint64_t ops);
// Likewise, under --skip or --every.
void begin_sampled(const char* name);
void end_sampled(const char* name, uint64_t ops);

}  // namespace perfregion
