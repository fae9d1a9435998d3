// The loader binds a lazy call when it is first made. For an end marker, that would be inside its region.
#pragma once
#include <string_view>

#include "preload/objects/loaded.hpp"

namespace perfregion {

// These two hold the patching lock.
void bind_early(std::string_view name, uintptr_t function);
void bind_slots_of(const LoadedObject& user);

size_t early_binding_count();

}  // namespace perfregion
