#pragma once

namespace perfregion {

// Like putenv, which allocates, and which a shell replaces with its own. `entry` is NAME=VALUE, and must
// last.
void put_in_environment(const char* entry);

}  // namespace perfregion
