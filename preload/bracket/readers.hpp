#pragma once
#include <perfregion.h>

#include "preload/bracket/thread.hpp"

// perfregion_abi_v1, to be reached without the GOT.
extern "C" [[gnu::visibility("hidden")]] perfregion_abi perfregion_own_abi;

namespace perfregion {

// For a thread whose counters have their pages mapped.
const Reader& page_reader(const Shape& shape, bool cpu_clock, bool series);
// For a plan with no counter, where the CPU has a clock.
const Reader& clock_reader(bool series);
// For everything.
const Reader& system_call_reader(bool series);
// In its place under --all-threads.
const Reader& team_reader(bool series);

// Markers for any thread, whatever its reader or state.
void begin_anywhere(const char* name);
void end_anywhere(const char* name, uint64_t ops);
// Likewise, under --skip or --every.
void begin_thinned(const char* name);
void end_thinned(const char* name, uint64_t ops);

}  // namespace perfregion
