// The run's paths are meant from the root directory that the program started in. A descriptor of that keeps
// them within reach after chroot, pivot_root or a change of mount namespace.
#pragma once
#include "common/recording/run.hpp"

namespace perfregion {

// At start-up, and again before the root changes, since the program may have closed the descriptor. Holds the
// set-up lock.
void keep_first_root();
// Whether the process has not changed its root.
bool has_first_root();
// The descriptor's number, or 0.
int first_root_descriptor();
bool has_left_first_root();

// While this lives, the thread's absolute paths start there, if they still can.
class InFirstRoot {
public:
    InFirstRoot();
    InFirstRoot(const InFirstRoot&) = delete;
    InFirstRoot& operator=(const InFirstRoot&) = delete;
    ~InFirstRoot();

    // If not, a path may lead into a new root, and only a folder that proves to be the run's may be written
    // to.
    bool sees_paths_of(const Run& run) const;

private:
    int before_;
    bool sees_first_root_;
};

}  // namespace perfregion
