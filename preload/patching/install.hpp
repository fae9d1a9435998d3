// Hooks the functions that the settings name, in the objects loaded now and later. The planner decides what
// to write; this folder checks it against memory, and writes it.
#pragma once

namespace perfregion {

// Whether the environment asks for any. It may be asked before the library has started.
bool hooks_are_wanted();

// For when the loader has relocated new objects, and has not yet run their constructors. The library has
// started, and its objects are refreshed.
void hook_new_objects();

// At exit. Warns of each object whose loading we did not hear of.
void name_objects_never_hooked();

// Warns of each pattern that no process of the run has matched.
void explain_unmatched_patterns();

}  // namespace perfregion
