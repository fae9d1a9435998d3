// Where libperfregion.so is.
#pragma once
#include <string>

namespace perfregion {

// A path to the library of this installation that LD_PRELOAD can hold. Throws a LaunchError.
std::string preloadable_library();

}  // namespace perfregion
