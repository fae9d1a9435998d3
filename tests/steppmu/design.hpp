// The PMU of one design of core: its counters, and what each code counts.
#pragma once
#include <cstdint>
#include <vector>

#include "tests/steppmu/retired.hpp"

// Where an event's count comes from.
enum class Source {
    kernel,
    instructions,
    cycles,
    branches,
    conditional_branches,
    loads,
    stores,
    branch_misses,
    load_misses,
    slots,
    retired_slots,
    wasted_slots,
    issued_slots,  // the last two together
    front_end_slots,
    back_end_slots,
    stalled_slots,  // the last two together
    flops,
    // These three select by the unit mask.
    intel_fp_instructions,
    atom_flops,
    amd_flops,
    silent,
    missing
};

// The vendors' formulas correct some events by others. Here those events are off by just so much.
struct Meaning {
    uint64_t code = 0;
    Source source = Source::kernel;
    int for_each_mispredict = 0;
    int for_each_cycle = 0;
};

// A bit for each counter, with the fixed ones from kFirstFixed.
using CounterSet = uint64_t;
inline constexpr int kFirstFixed = 32;
inline constexpr CounterSet kAnyGeneral = 0xffffffff;
constexpr CounterSet fixed(int number) { return CounterSet{1} << (kFirstFixed + number); }

// For the codes whose bits under `mask` lie from `first` to `last`.
struct Constraint {
    uint64_t mask = 0, first = 0, last = 0;
    CounterSet counters = kAnyGeneral;
    bool takes_a_pair = false;  // the next counter too
};

// One of perf's generic events, and the code that the kernel gives it.
struct Generic {
    uint32_t type, config;
    uint64_t code;
};

struct Design {
    unsigned width = 0;  // slots in a cycle; the plain model has none
    int general = 0;
    int most_events = 64;    // at one time, on counters of both kinds
    uint64_t code_bits = 0;  // of a raw config; the kernel drops the rest
    std::vector<Generic> generics = {};
    std::vector<Meaning> meanings = {};
    std::vector<Constraint> constraints = {};  // the first match holds

    CounterSet counters() const {
        CounterSet all = (CounterSet{1} << general) - 1;
        for (const Constraint& each : constraints) all |= each.counters & ~kAnyGeneral;
        return all;
    }

    Constraint constraint_on(uint64_t code) const {
        for (const Constraint& each : constraints) {
            if (each.first <= (code & each.mask) && (code & each.mask) <= each.last) return each;
        }
        return {};
    }

    // An unknown code opens and stays 0, as on hardware.
    Meaning meaning_of(uint64_t code) const {
        for (const Meaning& each : meanings) {
            const bool has_any_unit_mask = each.source == Source::intel_fp_instructions ||
                                           each.source == Source::atom_flops ||
                                           each.source == Source::amd_flops;
            const uint64_t compared = has_any_unit_mask ? code & ~uint64_t{0xff00} : code;
            if (compared == each.code)
                return {code, each.source, each.for_each_mispredict, each.for_each_cycle};
        }
        return {code, Source::silent};
    }

    Meaning meaning_of_generic(uint32_t type, uint32_t config) const {
        for (const Generic& each : generics) {
            if (each.type == type && each.config == config) return meaning_of(each.code);
        }
        return {0, Source::missing};
    }
};
