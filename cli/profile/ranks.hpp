// How a region's totals are spread over the ranks of a job. Ranks are folded in one by one, and not kept.
#pragma once

#include "cli/profile/coverage.hpp"

namespace perfregion {

// Of one figure. A rank that entered the region, and lacks a complete count, is left out.
struct RankSpread {
    Status status = Status::measured;
    size_t ranks = 0;  // that the figures are of
    uint64_t min = 0;
    uint64_t max = 0;
    double sum = 0;
    size_t min_owner = 0;  // in the run's ranks; the first, where several tie
    size_t max_owner = 0;

    double mean() const { return sum / static_cast<double>(ranks); }
};

class OverRanks {
public:
    // All that one rank did in the region. Ranks come in order.
    void add(size_t rank, const Tally& tally);
    // Counts 0 for each rank that never entered the region, and settles the statuses.
    void finish(size_t all_ranks, bool is_simulated);

    size_t entered() const { return entered_; }
    // These are null where no rank that entered the region has the figure.
    const RankSpread* calls() const { return spread(0); }
    const RankSpread* count(size_t event) const { return spread(1 + event); }

private:
    const RankSpread* spread(size_t index) const {
        return index < spreads_.size() && spreads_[index].ranks != 0 ? &spreads_[index] : nullptr;
    }

    uint32_t entered_ = 0;
    uint32_t first_absent_ = 0;
    std::vector<RankSpread> spreads_;  // the calls, and then each event
};

}  // namespace perfregion
