// A launcher's lock on its plan, which tells a report that the program is running. It ends with the launcher.
#pragma once
#include <sys/file.h>

#include "common/base/sys.hpp"

namespace perfregion {

class PlanLock {
public:
    explicit PlanLock(const char* path) : file_(path, O_RDONLY) { flock(file_.fd(), LOCK_SH | LOCK_NB); }
    PlanLock(const PlanLock&) = delete;
    PlanLock& operator=(const PlanLock&) = delete;
    // The witness has inherited the descriptor, so closing it is not enough.
    ~PlanLock() { flock(file_.fd(), LOCK_UN); }

private:
    sys::File file_;
};

}  // namespace perfregion
