#pragma once
#include <algorithm>
#include <cstdint>

#include "common/base/sys.hpp"

namespace perfregion {

// Calls that are ours and not the program's, or that come from the child of a vfork, are not measured.
enum class Muting : int8_t {
    never = -2,  // no thread's: for a hook that measures nothing
    models,      // only the simulator's, which see nothing unless it is `none`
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

// For a slow path. It calls nothing that can be hooked, so any hooked call is a signal handler's, and counts.
class HiddenFromModels {
public:
    HiddenFromModels() : before_(thread_muting) {
        if (before_ == Muting::none) thread_muting = Muting::models;
    }
    HiddenFromModels(const HiddenFromModels&) = delete;
    HiddenFromModels& operator=(const HiddenFromModels&) = delete;
    ~HiddenFromModels() { thread_muting = before_; }

private:
    Muting before_;
};

}  // namespace perfregion
