// The loader binds a lazy call when it is first made. For an end marker, that would be inside its region.
#pragma once
#include <string_view>

#include "preload/patching/loaded.hpp"

namespace perfregion {

// These two go through run_own_work().
void bind_early(std::string_view name, uintptr_t function);
void bind_slots_of(const Loaded& user);

bool has_early_bindings();

}  // namespace perfregion
