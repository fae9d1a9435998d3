// Says where in the source a function that the compiler made comes from.
#pragma once
#include <cstdint>

#include "common/base/text.hpp"

namespace perfregion {

using PlaceName = Text<1024>;

// `file.c:12`; without debug information the function's symbol, or else `library+0x1234`. Empty for code in
// no loaded object. It may ask the planner, so call it through run_own_work(), with no lock held.
PlaceName place_of(uintptr_t function);

}  // namespace perfregion
