// Changes what one library's calls of a function reach.
#pragma once
#include <cstdint>
#include <string_view>

namespace perfregion {

// `library` is a handle from dlopen. False if it imports `name` and that could not be changed.
bool redirect_import(void* library, std::string_view name, uintptr_t replacement);

}  // namespace perfregion
