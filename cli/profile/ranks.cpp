#include "cli/profile/ranks.hpp"

#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

// `ranks` ranks have this value, and `owner` is the first of them.
void add_value(RankSpread& spread, size_t owner, uint64_t value, size_t ranks = 1) {
    if (spread.ranks == 0 || std::pair(value, owner) < std::pair(spread.min, spread.min_owner)) {
        spread.min = value;
        spread.min_owner = owner;
    }
    if (spread.ranks == 0 || value > spread.max) {
        spread.max = value;
        spread.max_owner = owner;
    }
    spread.sum += static_cast<double>(value);
    spread.ranks += ranks;
}

}  // namespace

void OverRanks::add(size_t rank, const Tally& tally) {
    if (!tally.entered()) return;
    ++entered_;
    if (rank == first_absent_) ++first_absent_;
    spreads_.resize(std::max(spreads_.size(), 1 + tally.events.size()));
    add_value(spreads_[0], rank, tally.calls);
    for (size_t event = 0; event < tally.events.size(); ++event) {
        const Status status = coverage_of(tally, event).status;
        if (!is_complete(status)) continue;
        RankSpread& spread = spreads_[1 + event];
        spread.status = std::max(spread.status, status);
        add_value(spread, rank, at_least_zero(tally.events[event].net));
    }
}

void OverRanks::finish(size_t all_ranks, bool is_simulated) {
    for (RankSpread& spread : spreads_) {
        if (spread.ranks == 0) continue;
        if (entered_ < all_ranks) add_value(spread, first_absent_, 0, all_ranks - entered_);
        if (is_simulated && &spread != spreads_.data()) spread.status = Status::simulated;
        if (spread.ranks < all_ranks) spread.status = Status::partial;
    }
}

}  // namespace perfregion
