// Where libperfregion.so is.
#pragma once
#include <filesystem>
#include <string>

namespace perfregion {

// A path to the library of this installation that LD_PRELOAD can hold. Throws a LaunchError.
std::string preloadable_library();
// The same for a folder of libraries, or any other one.
std::string preloadable_path(const std::filesystem::path& library);

// The folder that holds bin/ and lib/, found from the command's real path.
std::filesystem::path installed_prefix();
std::filesystem::path installed_libraries();

}  // namespace perfregion
