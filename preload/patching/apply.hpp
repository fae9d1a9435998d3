// Applies one file's plan to the object that was loaded from it.
#pragma once
#include "common/plan/layout.hpp"
#include "preload/objects/loaded.hpp"

namespace perfregion {

// The file may have been replaced since it was loaded.
bool is_planned_for(const plan::FilePlan& plan, const LoadedObject& object);

// Holds the patching lock. It notes a warning for what it cannot hook.
void apply(const plan::FilePlan& plan, const LoadedObject& object);

// Null, or why this process can have no hook at all.
const char* obstacle_to_hooks();

}  // namespace perfregion
