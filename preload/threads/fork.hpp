// Keeps a child's markers off its parent's state. After a fork the kernel does that, by zeroing our
// memory. The child of a vfork shares it.
#pragma once

namespace perfregion {

void watch_forks();

// Hides this thread's state until leave_vfork(). Returns false if it is hidden already.
bool enter_vfork();
void leave_vfork();

}  // namespace perfregion
