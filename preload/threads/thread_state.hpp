// A thread's state beyond what its markers touch.
#pragma once
#include "preload/bracket/thread.hpp"
#include "preload/sampling/thread_sampling.hpp"

namespace perfregion {

// A signal handler that interrupts a marker gets a state of the next level.
inline constexpr uint32_t kLevels = 4;

struct ThreadState : Thread {
    ThreadState* next;
    ThreadState* previous;
    uint32_t level;
    uint32_t exit_rounds;
    bool from_start;
    bool choosing_reader;
    bool has_chosen_reader;
    bool whole_life_counted;
    // See costs.hpp.
    uint32_t core_type;
    uint32_t failed_calibrations;
    uint64_t calibration_delay;
    uint64_t recorded_calibration;
    // See thread_totals.hpp.
    uint64_t own_cpu_nanoseconds;  // of our set-up and our long work
    bool counters_are_off;         // during that work
    uint64_t next_checkpoint;      // in ticks
    layout::ThreadProblem problem;
    int problem_error;
    layout::ThreadRecord* record;  // null until the first marker
    uint64_t* first_snapshot;      // moved on by the time that we took to set up
    Arena arena;
    sampling::ThreadSampling sampling;  // at level 0

    void note(Counters::Opened opened) {
        if (opened.problem == layout::ThreadProblem::none) return;
        problem = opened.problem;
        problem_error = opened.error;
    }
};

}  // namespace perfregion
