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
// The reader has its snapshot.
void end_slowly(const char* name, uint64_t ops, Thread& thread);
// Its view was out of date.
void end_by_detour(const char* name, uint64_t ops, Thread& thread, Detour detour);

// Starts a pause, with a snapshot in the ledger's `now`.
void pause(Thread& thread);
// These end it. After the first, the reader's start() must follow.
void pause_until_start(Thread& thread, Origin origin, Call& call);
void resume(Thread& thread);

}  // namespace perfregion
