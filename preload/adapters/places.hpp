// Says where in the source a function that the compiler made comes from.
#pragma once
#include <cstdint>

#include "common/base/text.hpp"

namespace perfregion {

using PlaceName = Text<1024>;

// `file.c:12`; without debug information the function's symbol, or else `library+0x1234`. Empty for code in
// no loaded object. Files stay open until `unloads` changes. Call it through run_own_work().
PlaceName place_of(uintptr_t function, uint64_t unloads);

}  // namespace perfregion
