// A hook that is reached by its own address, and patches nothing.
#pragma once
#include "preload/sites/hook.hpp"

namespace perfregion {

inline constexpr const char* kNoThunk =
    "there are too many hooks, or the system gives this process no memory for code";

// What to call in place of `wanted.original`, or 0. It lasts for ever. It holds the patching lock.
uintptr_t new_thunk(const Hook& wanted);

}  // namespace perfregion
