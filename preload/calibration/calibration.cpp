#include "preload/calibration/calibration.hpp"

#include <algorithm>

#include "common/arch/hooks/frames.hpp"
#include "preload/calibration/hook_trial.hpp"
#include "preload/calibration/marker_trial.hpp"
#include "preload/counters/counting_alone.hpp"

namespace perfregion {
namespace {

// Slow markers get fewer rounds, and only an emulator is slow enough for the fewest.
bool wants_another_round(uint32_t rounds, uint64_t nanoseconds) {
    return rounds < 3 || (rounds < 9 && nanoseconds < 3'000'000) ||
           (rounds < kMostRounds && nanoseconds < 500'000);
}

// Time and software events go with turn 0.
uint64_t columns_of_turn(const Shape& shape, uint32_t turn) {
    uint64_t columns = turn == 0 ? 1U << layout::kTimeColumn : 0;
    for (uint32_t g = 0; g < shape.groups; ++g) {
        const GroupPlan& group = shape.plan->groups[g];
        if ((group.source == Source::hardware ? group.turn : 0) == turn) columns |= shape.columns_of[g];
    }
    return columns;
}

struct Outcome {
    uint64_t known_columns;
    bool too_disturbed;
};

template <class Trial, class... Arguments>
[[gnu::noinline]] Outcome conduct(uint64_t columns, Calibration& result, const ScratchTree& scratch,
                                  Arguments... arguments) {
    Trial trial(scratch, arguments...);
    const uint64_t started = clock::nanoseconds(CLOCK_MONOTONIC);
    for (uint32_t round = 0; wants_another_round(round, clock::nanoseconds(CLOCK_MONOTONIC) - started);
         ++round)
        trial.run_round(kEmptiesInRound);
    if (!trial.insist()) return {0, true};
    uint64_t known = 0;
    for (uint32_t c = 0; c < scratch.thread().shape->columns; ++c) {
        if ((columns >> c & 1) != 0 && trial.conclude(c, result)) known |= 1UL << c;
    }
    return {known, false};
}

bool is_asked_for(Origin origin, const Settings& settings) {
    switch (origin) {
    case Origin::marker: return true;
    case Origin::function: return !settings.functions.empty() || settings.openmp;
    case Origin::lap: return !settings.laps.empty();
    case Origin::loop: return arch::kHasProbes && !settings.loops.empty();
    }
    return false;
}

// A column is known if it is for every origin that the run has.
Outcome conduct_all(uint64_t columns, const Settings& settings, const ScratchTree& scratch,
                    Calibration& result) {
    const bool skips = settings.rules.leaves_calls_out();
    const bool splits = settings.rules.reads_anything(Option::split);
    Outcome outcome = conduct<MarkerTrial>(columns, result, scratch, skips);
    for (const layout::OriginTraits& traits : layout::kOriginTraits) {
        if (outcome.known_columns != 0 && traits.is_hooked && is_asked_for(traits.origin, settings))
            outcome = conduct<HookTrial>(outcome.known_columns, result, scratch, traits.origin, skips,
                                         splits && traits.origin == Origin::function);
    }
    return outcome;
}

void forget_column(Calibration& result, uint32_t column) {
    for (uint32_t origin = 0; origin < kOrigins; ++origin) {
        result.costs.of[origin][column] = {};
        result.spreads[origin][column] = {};
    }
    for (auto& detour : result.costs.detours) detour[column] = 0;
    for (auto& errand : result.costs.errands) errand[column] = 0;
}

}  // namespace

bool calibrate(Thread& thread, const Settings& settings, uint32_t core_type, Calibration& result) {
    const CountingAlone alone(thread.counters);
    if (!alone) return true;
    const ScratchTree scratch(thread, core_type, settings.rules.varies_calls());
    if (!scratch) return true;
    const Shape& shape = *thread.shape;
    // Under multiplexing, each turn has the hardware to itself while it is calibrated.
    const bool takes_turns =
        shape.plan->turns > 1 && thread.counters.working() && !thread.counters.borrowed();
    bool too_disturbed = false;
    for (uint32_t turn = 0; turn < (takes_turns ? shape.plan->turns : 1) && !too_disturbed; ++turn) {
        const uint64_t columns = takes_turns ? columns_of_turn(shape, turn) : UINT64_MAX;
        if ((columns & ~result.known_columns) == 0) continue;
        if (takes_turns) thread.counters.count_only(turn);
        // All of the turn's columns anew: while one was not counted, the markers may have gone another way.
        const Outcome outcome = conduct_all(columns, settings, scratch, result);
        too_disturbed = outcome.too_disturbed;
        result.known_columns = (result.known_columns & ~columns) | outcome.known_columns;
    }
    if (takes_turns) thread.counters.count_only(kAllTurns);
    if (thread.counters.needs_repair()) result.known_columns = 0;
    for (uint32_t c = 0; c < shape.columns; ++c) {
        if ((result.known_columns >> c & 1) == 0) forget_column(result, c);
    }
    return !too_disturbed;
}

uint64_t ticks_for_a_pair(Thread& thread, const clock::Clock& clock) {
    const ScratchTree scratch(thread, 0, false);
    uint64_t least = UINT64_MAX;
    // Enough for one to be undisturbed on a thread that is interrupted very often.
    constexpr int kAttempts = 16;
    for (int attempt = 0; scratch && attempt < kAttempts; ++attempt) {
        const uint64_t before = clock.ticks();
        run_empty_region();
        least = std::min(least, clock.ticks() - before);
    }
    return least;
}

}  // namespace perfregion
