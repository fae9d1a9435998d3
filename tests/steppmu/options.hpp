#pragma once
#include <cstdint>
#include <set>

#include "tests/steppmu/cpus.hpp"

struct Options {
    int stolen = 0;                // counters held by someone else, as by the NMI watchdog
    bool rdpmc = true;             // whether user space may read the counters
    bool trap_rdpmc = false;       // whether each rdpmc is as dear as an exit from a VM
    bool interpret = true;         // whether simple instructions may skip the single step
    uint64_t rotate_every = 2000;  // instructions between multiplexing rotations
    uint64_t switch_every = 0;     // instructions between context switches; 0: none
    uint64_t migrate_every = 0;    // instructions between moves to the other core type; 0: one type
    uint64_t signal_every = 0;     // instructions between SIGUSR1s; 0: none
    uint64_t miscount_every = 0;   // instructions between those that are counted twice; 0: none

    Cpu cpu;
    std::set<Source> dead;      // these open, run and stay 0
    const char* log = nullptr;  // the file for the groups that were opened
};
