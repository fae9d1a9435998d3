// Keeps a child's markers off its parent's state. After a fork the kernel does that, by zeroing our
// memory. The child of a vfork shares it.
#pragma once

namespace perfregion {

void watch_forks();

// While this lives, other threads' forks wait, for a limited time. A child that is forked in the middle of a
// dlopen has a library whose constructors never run, and planning would make that moment long.
class ForksDelayed {
public:
    ForksDelayed();
    ForksDelayed(const ForksDelayed&) = delete;
    ForksDelayed& operator=(const ForksDelayed&) = delete;
    ~ForksDelayed();
};

// Hides this thread's state until leave_vfork(). Returns false if it is hidden already.
bool enter_vfork();
void leave_vfork();

}  // namespace perfregion
