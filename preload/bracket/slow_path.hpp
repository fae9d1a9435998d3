// Where the hot path goes when it cannot finish a marker itself. All of these hold the thread's gate.
#pragma once
#include <cstdint>

#include "preload/bracket/thread.hpp"

// The program's stack pointer at its marker, in any function that the marker reached by jumps.
#define PERFREGION_CALLER_STACK reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa())

namespace perfregion {

void begin_slowly(const char* name, Thread& thread);
// The reader's start() failed.
void restart(Call& call, Thread& thread);
// The reader has its sample.
void end_slowly(const char* name, uint64_t ops, Thread& thread);
// The tuned reader has no sample, and no time to try again.
void end_by_read(const char* name, uint64_t ops, Thread& thread);
// It has the counts, from a second try, whose cost is calibrated.
void end_late(const char* name, uint64_t ops, Thread& thread);

// Completes what the fast path left undone for the open calls, and ends a slow begin's pause. They can
// then only end on the slow path.
void settle(Thread& thread);

// The two ends of a slow begin's pause, but for the reader's start().
void pause(Thread& thread);
void pause_until_start(Thread& thread, Origin origin, Call& call);

}  // namespace perfregion
