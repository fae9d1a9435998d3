// How a region's totals are spread over the ranks of a job.
#pragma once
#include <optional>

#include "cli/profile/profile.hpp"

namespace perfregion {

// A rank that never entered the region did 0. One that did, and lacks a complete count, is left out.
struct OverRanks {
    Status status = Status::measured;  // partial if some are left out
    size_t ranks = 0;                  // that the figures are of
    uint64_t min = 0;
    double mean = 0;
    uint64_t max = 0;
    size_t min_owner = 0;  // in Profile::ranks; the first, where several tie
    size_t max_owner = 0;
};

// Adds a tally of one of the rank's threads or processes. A rank's tallies come one after the other.
void add_to_rank(std::vector<RankPart>& parts, size_t rank, const Tally& tally);

inline bool compares_ranks(const Profile& profile) { return profile.ranks.size() > 1 && !profile.since; }

// These give nothing where no rank that entered the region has a figure.
std::optional<OverRanks> calls_over_ranks(const Profile& profile, const Region& region);
std::optional<OverRanks> count_over_ranks(const Profile& profile, const Region& region, size_t event);

}  // namespace perfregion
