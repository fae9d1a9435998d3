// Ends the hooked calls that the program's unwinders leave, by an exception, pthread_exit or cancellation,
// and the runs of loops that longjmp leaves.
#pragma once
#include <unwind.h>

#include <cstddef>
#include <cstdint>

#include "preload/objects/loaded.hpp"

namespace perfregion {

// A shared library with the _Unwind functions. Only its own can read the contexts that it makes.
struct Unwinder {
    const LoadedObject* object;
    uintptr_t (*get_ip)(_Unwind_Context*);
    uintptr_t (*get_cfa)(_Unwind_Context*);
};

inline constexpr size_t kMaxUnwinders = 4;
extern Unwinder unwinders[kMaxUnwinders];

// For each frame of a forced unwinding, before its stop function. glibc's jumps out at the stub of a call
// that a thread's start or a cleanup handler's frame made, so that the stub's personality routine never runs.
void end_calls_at_forced_frame(const Unwinder& unwinder, _Unwind_Context* context);

// Before a longjmp from one stack pointer to another.
void end_loops_between(uintptr_t from, uintptr_t to);

}  // namespace perfregion
