// Hooks the functions that the settings name, in the objects loaded now and later.
#pragma once
#include "common/settings/settings.hpp"

namespace perfregion {

// Once, while muted. Does nothing unless functions or laps are asked for.
void install_hooks(const Settings& settings);

// Whether the environment asks for any. It may be asked before the library has started.
bool hooks_are_wanted();

// For when the loader has relocated new objects, and has not yet run their constructors.
void hook_new_objects();

}  // namespace perfregion
