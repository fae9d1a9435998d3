#include "preload/calibration/calibration.hpp"

#include <algorithm>

#include "preload/calibration/hook_trial.hpp"
#include "preload/calibration/marker_trial.hpp"

namespace perfregion {
namespace {

constexpr uint32_t kFewestRounds = 3;
constexpr uint64_t kNanosecondsForRounds = 500000;

// Time and software events go with turn 0.
uint64_t columns_of_turn(const Shape& shape, uint32_t turn) {
    uint64_t columns = turn == 0 ? 1U << layout::kTimeColumn : 0;
    for (uint32_t g = 0; g < shape.groups; ++g) {
        const GroupPlan& group = shape.plan->groups[g];
        if ((group.source == Source::hardware ? group.turn : 0) == turn) columns |= shape.columns_of[g];
    }
    return columns;
}

// Returns false if a cost is not known.
template <class Trial, class... Arguments>
[[gnu::noinline]] bool conduct(uint64_t columns, Calibration& result, const Rehearsal& rehearsal,
                               Arguments... arguments) {
    Trial trial(rehearsal, arguments...);
    const uint64_t deadline = clock::nanoseconds() + kNanosecondsForRounds;
    for (uint32_t round = 0;
         round < kFewestRounds || (round < kMostRounds && clock::nanoseconds() < deadline); ++round) {
        trial.run_round(kEmptiesInRound);
    }
    trial.insist();
    bool known = true;
    for (uint32_t c = 0; c < rehearsal.thread().shape->columns; ++c) {
        if ((columns >> c & 1) != 0) known = trial.conclude(c, result) && known;
    }
    return known;
}

}  // namespace

void calibrate(Thread& thread, const Settings& settings, Calibration& result) {
    const Rehearsal rehearsal(thread);
    if (!rehearsal) return;
    const Shape& shape = *thread.shape;
    const bool skips = settings.sampling.leaves_some_out();
    // Under multiplexing, each turn has the hardware to itself while it is calibrated.
    const bool takes_turns =
        shape.plan->turns > 1 && thread.counters.working() && !thread.counters.borrowed();
    bool complete = true;
    for (uint32_t turn = 0; turn < (takes_turns ? shape.plan->turns : 1); ++turn) {
        if (takes_turns) thread.counters.count_only(turn);
        const uint64_t columns = takes_turns ? columns_of_turn(shape, turn) : UINT64_MAX;
        complete &= conduct<MarkerTrial>(columns, result, rehearsal, skips);
        if (!settings.functions.empty() || settings.openmp)
            complete &= conduct<HookTrial>(columns, result, rehearsal, Origin::function, skips);
        if (!settings.laps.empty())
            complete &= conduct<HookTrial>(columns, result, rehearsal, Origin::lap, skips);
    }
    if (takes_turns) thread.counters.count_only(Counters::kAllTurns);
    result.complete = complete && !thread.counters.needs_repair();
}

uint64_t ticks_for_a_pair(Thread& thread, const clock::Clock& clock) {
    const Rehearsal rehearsal(thread);
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; rehearsal && attempt < 6; ++attempt) {
        const uint64_t before = clock.ticks();
        run_empty_region();
        least = std::min(least, clock.ticks() - before);
    }
    return least;
}

}  // namespace perfregion
