// What perfregion-probe does, and the file in which it hands its readings to `perfregion calibrate`.
#pragma once
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace perfregion::probe {

inline constexpr size_t kMostEvents = 7;  // with time
inline constexpr size_t kMostCalls = 1024;
inline constexpr uint64_t kNotCounted = UINT64_MAX;
inline constexpr const char* kEmptyRegion = "empty";

// A loop of n rounds is 2n + 1 instructions, n of them branches. A quick run leaves out the last.
inline constexpr uint64_t kLoopRounds[] = {50, 500, 5'000, 500'000};
inline constexpr uint64_t kFaultedPages[] = {1, 10, 100};

// The first call is set apart, and is not among `calls`.
struct CallValues {
    uint64_t first;
    uint64_t calls;
    uint64_t values[kMostCalls];
};

// What region_last gave, for each event on the command line.
using Readings = CallValues[kMostEvents];

// The values that stand alone are in ticks of the CPU's clock.
struct Results {
    double nanoseconds_per_tick;   // by CLOCK_MONOTONIC_RAW
    uint64_t start_up;             // the process's first begin
    CallValues clock, begin, end;  // `clock` has nothing between its two reads
    Readings empty;
    Readings loops[std::size(kLoopRounds)];
    Readings faults[std::size(kFaultedPages)];
    // Additions that each need the one before, and so take a cycle each.
    uint64_t chain_length;
    Readings chain;
    CallValues chain_marked, chain_unmarked;
    // Multiplications that each need the one before. A quick run has neither these nor `chain_unmarked`.
    Readings products;
    CallValues products_marked;
};

}  // namespace perfregion::probe
