#pragma once

namespace perfregion {

// Copies the settings' rules out of the environment, and lists them in the set-up.
void keep_rules();
// False if the process's file has no room.
bool record_rules();

}  // namespace perfregion
