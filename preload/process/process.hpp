// What the threads of a process share.
#pragma once
#include <optional>
#include <span>

#include "common/recording/run.hpp"
#include "events/plan.hpp"
#include "events/sampling.hpp"
#include "preload/counters/clock.hpp"
#include "preload/counters/shape.hpp"
#include "preload/process/cpu_time.hpp"
#include "preload/process/team_total.hpp"
#include "preload/process/unrecorded.hpp"
#include "preload/storage/store.hpp"
#include "preload/support/lock.hpp"

namespace perfregion {

struct ThreadState;
namespace sampling {
struct ProcessSampling;
}

// Decided when the program starts. A forked child keeps it.
struct Setup {
    Settings settings;  // its text, but for the rules', lasts only until the program changes its environment
    std::span<const Rule> rules;  // those with a pattern
    bool varies_calls;            // as the rules would say, more quickly
    bool leaves_calls_out;
    CounterPlan plan;
    SamplingPlan sampling;
    Shape shape;
    Run run;
    Problem problem;  // with the settings
    int began_run;    // the pid of this process, if it did
    clock::Clock clock;
    uint64_t start_ticks;
    uint64_t start_nanoseconds;
    bool use_pages;
    std::optional<Loss> gave_up;  // why no further thread can record
    unsigned thread_exit_key;
};

// A forked child finds it zeroed.
struct Process {
    Lock setup_lock;     // for all that follows, for opening counters, and for the set-up stack
    Lock patching_lock;  // see patching/own_work.hpp
    Lock callers_lock;   // for the unwinder, its stack and the recorded modules
    std::atomic<int> forks_delayed_by;  // a thread's id, or 0
    int pid;
    Store store;
    ThreadState* threads;  // a ring
    uint64_t threads_seen;
    layout::Unrecorded unreported;  // while there is no file to count them in
    CpuTime cpu_time;
    sampling::ProcessSampling* sampling;  // null until a thread opens a ring
    Team team;                            // under --all-threads
    TeamTotal team_total;
};

extern Setup setup;
// Null until the library has started, and if it cannot.
extern Process* process;

// False in a child that shares its parent's memory.
bool owns_process_state();

// Creates this process's file, or returns why not. Only a lack of descriptors is worth another try.
std::optional<Loss> begin_recording(layout::Mode mode);

}  // namespace perfregion
