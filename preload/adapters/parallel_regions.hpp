// A hook for the body of each parallel region or task, made when it first runs.
#pragma once
#include <cstdint>

namespace perfregion {

// When the runtime is loaded. Null, or why bodies cannot be hooked.
const char* prepare_parallel_regions();

// What to call in place of `body`: that itself, if it cannot be hooked. The region's name is `prefix` and its
// place.
uintptr_t hooked_body(uintptr_t body, const char* prefix);

// After a library is unloaded, its addresses may hold other code.
void forget_parallel_regions();

}  // namespace perfregion
