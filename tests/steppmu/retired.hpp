// What one retired instruction did, and where its cycles went.
#pragma once
#include "tests/steppmu/flops.hpp"

struct Retired {
    unsigned branches = 0, loads = 0, stores = 0;
    unsigned stalls = 0;  // cycles beyond the usual
    unsigned nanoseconds = 1;
    bool conditional = false;   // of a branch
    bool mispredicted = false;  // it went the other way than the time before
    bool missed = false;        // a load that overwrites its own base register, as in a chase of pointers
    Flops flops = {};
};

// A cycle gives all its slots to one category, so the shares are the same at every width.
struct Cycles {
    unsigned retiring = 0, bad_speculation = 0, front_end = 0, back_end = 0;

    unsigned total() const { return retiring + bad_speculation + front_end + back_end; }
};

inline Cycles plain_cycles_of(const Retired& did) {
    return {.retiring = 1, .back_end = did.loads + did.stores + did.stalls};
}

inline constexpr int kWastedCycles = 40;  // by a mispredicted branch

// README.md states this rule, and tests work their answers out from it.
inline Cycles pipeline_cycles_of(const Retired& did) {
    Cycles cycles = plain_cycles_of(did);
    if (did.missed) cycles.back_end += 20;
    if (did.branches != 0 && !did.conditional) cycles.front_end += 4;
    if (did.mispredicted) {
        cycles.bad_speculation += kWastedCycles;
        cycles.front_end += 4;
        cycles.back_end += 4;
    }
    return cycles;
}
