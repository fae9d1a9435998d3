// A group that is opened only to see what the kernel makes of it.
#pragma once
#include "events/plan.hpp"

namespace perfregion {

enum class UserRead { works, switched_off, cannot_map, hardware_shared, several_core_types };

class TrialGroup {
public:
    TrialGroup() = default;
    TrialGroup(const TrialGroup&) = delete;
    TrialGroup& operator=(const TrialGroup&) = delete;
    ~TrialGroup() { clear(); }

    uint32_t size() const { return size_; }

    // Returns 0 or an errno. A full group gives EINVAL, as from the kernel.
    int add(const CounterSpec& counter);
    void remove_last();
    void clear();

    // Enables the group for an instant, or for that long, and tells if it got the hardware.
    bool runs(uint64_t nanoseconds = 0);

    // The same, with every counter's page mapped.
    UserRead try_user_read();

private:
    bool ran_since_last_asked();

    int descriptors_[kMaxGroupSize]{};
    uint32_t size_ = 0;
    uint64_t running_ = 0;
};

// 0, or the errno of opening this counter alone.
int error_of_opening(const CounterSpec& counter);

}  // namespace perfregion
