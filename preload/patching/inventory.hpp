// The hooks and thunks of each patched object. An object that is loaded again gets its old hooks back.
#pragma once
#include "preload/patching/loaded.hpp"
#include "preload/sites/hook.hpp"

namespace perfregion {

// Null past the limits of new_hook().
Hook* hook_for(const Loaded& object, Origin origin, std::string_view function);
void keep_thunks(const Loaded& object, std::span<uint8_t> thunks);

// Takes back what belonged to objects that are gone.
void release_unloaded(std::span<const Loaded> objects);

}  // namespace perfregion
