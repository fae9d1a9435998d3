// The hooks and the code of each patched object. An object that is loaded again gets its old hooks back.
#pragma once
#include <span>
#include <string_view>

#include "preload/objects/loaded.hpp"
#include "preload/sites/hook.hpp"

namespace perfregion {

// A padding byte of the ELF header in memory tells a patched object from a fresh copy in its place.
bool is_patched(const LoadedObject& object);
// Marks it, and keeps `code` for as long as it is loaded. Fails if it cannot be written to.
bool begin_patching(const LoadedObject& object, std::span<uint8_t> code);

// Null past the limits of new_hook().
Hook* hook_for(const LoadedObject& object, Origin origin, std::string_view name);

// Takes back what belonged to objects that are gone.
void release_unloaded();

}  // namespace perfregion
