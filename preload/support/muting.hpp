#pragma once
#include <algorithm>
#include <cstdint>

#include "common/base/sys.hpp"

namespace perfregion {

// Calls that are ours and not the program's, or that come from the child of a vfork, are not measured.
enum class Muting : int8_t {
    never = -1,  // no thread's: for a hook that measures nothing
    none,
    hooks,
    all,  // markers too, if this thread's state turns them away
};

PERFREGION_THREAD_LOCAL extern Muting thread_muting;

class Muted {
public:
    explicit Muted(Muting muting = Muting::all) : before_(thread_muting) {
        thread_muting = std::max(before_, muting);
    }
    Muted(const Muted&) = delete;
    Muted& operator=(const Muted&) = delete;
    ~Muted() { thread_muting = before_; }

private:
    Muting before_;
};

}  // namespace perfregion
