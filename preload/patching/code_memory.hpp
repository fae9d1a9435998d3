// Memory for thunks and displaced code, which a forked child keeps.
#pragma once
#include <span>

#include "preload/objects/loaded.hpp"

namespace perfregion {

// Both are writable, and empty on failure.
std::span<uint8_t> map_code_anywhere(size_t size);
// Within a jump of the object, and never where its heap would grow.
std::span<uint8_t> map_code_near(const LoadedObject& object, size_t size);
// Makes it executable instead.
bool seal(std::span<uint8_t> code);
void unmap_code(std::span<uint8_t> code);

}  // namespace perfregion
