#pragma once

namespace perfregion {

using Backtrace = int (*)(void** frames, int size);

// Whether any stack can hold a stub's frame.
bool stubs_are_in_use();

// What `real` would give the caller if nothing were hooked. It must be reached by a jump.
int backtrace_without_stubs(void** frames, int size, Backtrace real);

}  // namespace perfregion
