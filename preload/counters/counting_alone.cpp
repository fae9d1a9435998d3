#include "preload/counters/counting_alone.hpp"

#include "preload/counters/overlap.hpp"

namespace perfregion {

CountingAlone::CountingAlone(Counters& counters)
    : counters_(counters), team_(counters.team_), generation_(counters.team_generation_) {
    if (team_ == nullptr) return;
    // Once a call may be open, it would lose counts unseen. The two then share the hardware as they can.
    has_taken_hardware_ = overlap::markers_of_process == 0;
    if (has_taken_hardware_) team_->give_hardware_to(kNoTurn);
    if (stand_in_.open_in_place_of(*team_, descriptors_) != 0) return;
    counters.team_ = &stand_in_;
    counters.team_generation_ = stand_in_.generation();
    counters.counts_alone_ = true;
}

CountingAlone::~CountingAlone() {
    if (team_ == nullptr) return;
    stand_in_.close();
    counters_.team_ = team_;
    counters_.team_generation_ = generation_;
    counters_.counts_alone_ = false;
    if (has_taken_hardware_) team_->give_hardware_to(kAllTurns);
}

}  // namespace perfregion
