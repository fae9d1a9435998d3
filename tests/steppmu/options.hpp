#pragma once
#include <cstdint>
#include <optional>
#include <set>

// Where an event's count comes from. The model has no misses to count, so those two exist only when dead.
enum class Source {
    kernel,
    instructions,
    cycles,
    branches,
    loads,
    stores,
    branch_misses,
    load_misses,
    silent,
    missing
};

struct Options {
    int counters = 6;              // a larger group is refused at open
    int stolen = 0;                // counters held by someone else, as by the NMI watchdog
    bool rdpmc = true;             // whether user space may read the counters
    bool trap_rdpmc = false;       // whether each rdpmc is as dear as an exit from a VM
    bool interpret = true;         // whether simple instructions may skip the single step
    uint64_t rotate_every = 2000;  // instructions between multiplexing rotations
    uint64_t switch_every = 0;     // instructions between context switches; 0: none
    uint64_t migrate_every = 0;    // instructions between moves to the other core type; 0: one type
    uint64_t signal_every = 0;     // instructions between SIGUSR1s; 0: none
    uint64_t miscount_every = 0;   // instructions between those that are counted twice; 0: none

    std::optional<int> small_counters;  // of the second core type, if it differs
    std::set<Source> dead;              // these open, run and stay 0
};
