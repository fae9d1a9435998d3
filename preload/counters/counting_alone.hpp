// Under --all-threads the other threads go on working, or spinning, while the markers are calibrated.
#pragma once
#include "preload/counters/counters.hpp"
#include "preload/counters/team.hpp"

namespace perfregion {

// While this lives, a thread's markers run the same instructions as ever, and count that thread alone. It
// holds the set-up lock, and does nothing to counters that have no team.
class CountingAlone {
public:
    explicit CountingAlone(Counters& counters);
    CountingAlone(const CountingAlone&) = delete;
    CountingAlone& operator=(const CountingAlone&) = delete;
    ~CountingAlone();

    // False if its counters could not be opened.
    explicit operator bool() const { return team_ == nullptr || counters_.counts_alone(); }

private:
    Counters& counters_;
    const Team* team_;
    uint32_t generation_;
    bool has_taken_hardware_ = false;
    Team stand_in_{};
    int descriptors_[layout::kMaxGroups * kMaxGroupSize]{};
};

}  // namespace perfregion
