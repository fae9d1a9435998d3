// PAPI's first region also initialises its low-level API, which a program may rely on.
#pragma once
#include "preload/adapters/takeover.hpp"

namespace perfregion {

void find_papi_low_level(const Takeover& library);
// That takes milliseconds, so it is done only if something imports a function of that API.
void initialise_papi_low_level();

}  // namespace perfregion
