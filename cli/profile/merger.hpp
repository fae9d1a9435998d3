// Makes one profile of several runs: passes add events, and repeats are averaged.
#pragma once
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "cli/profile/profile.hpp"

namespace perfregion {

class RunMerger {
public:
    // What cannot be matched between runs, such as threads and single calls, stays that of the first.
    RunMerger(Profile first, size_t repeats);

    // Both count from 0. Runs come in order.
    void add(const Profile& run, size_t repeat, size_t pass);

    Profile finish() &&;

private:
    // A region's parent, name, origin and chain, with SIZE_MAX for none.
    using Paths = std::map<std::tuple<size_t, size_t, layout::Origin, size_t>, size_t>;
    // For each of a run's events, names and chains, the merged profile's.
    struct Places {
        size_t repeat;
        size_t pass;
        std::vector<size_t> events, names, chains;
    };

    std::vector<size_t> add_events(const Profile& run, size_t pass);
    std::vector<size_t> add_names(const Profile& run);
    std::vector<size_t> add_chains(const Profile& run);
    void add_regions(std::vector<Region>& merged, Paths& paths, const std::vector<Region>& regions,
                     const Places& places) const;
    void add_tally(Tally& merged, const Tally& tally, const Places& places) const;
    void add_marker_cost(const std::optional<MarkerCost>& more);
    void compare_calls(const Region& region);
    void average(Tally& tally) const;

    Profile merged_;
    size_t repeats_;
    size_t runs_ = 0;
    std::vector<size_t> pass_of_event_;
    std::map<std::string, size_t> names_, chains_;
    Paths region_paths_, sum_paths_;
};

}  // namespace perfregion
