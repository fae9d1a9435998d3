// Makes one profile of several runs: passes add events, and repeats are averaged.
#pragma once

#include "cli/profile/profile.hpp"

namespace perfregion {

class RunMerger {
public:
    // What cannot be matched between runs, such as threads and single calls, stays that of the first.
    RunMerger(Profile first, size_t repeats);
    RunMerger(const RunMerger&) = delete;
    RunMerger& operator=(const RunMerger&) = delete;

    // Both count from 0. Runs come in order.
    void add(const Profile& run, size_t repeat, size_t pass);

    Profile finish() &&;

private:
    struct RunPlace {
        size_t repeat;
        size_t pass;
        std::vector<size_t> events;  // the merged profile's, for each of the run's
    };

    std::vector<size_t> add_events(const Profile& run, size_t pass);
    void add_tally(Tally& merged, const Tally& tally, const RunPlace& place) const;
    void add_marker_cost(const std::optional<MarkerCost>& more);
    void add_warning(const Warning& warning);
    void compare_calls(const Profile::Region& region);
    void average(Tally& tally) const;

    Profile merged_;
    TreeIndex<Profile::Region> tree_;
    size_t repeats_;
    std::vector<size_t> pass_of_event_;
};

}  // namespace perfregion
