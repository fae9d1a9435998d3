// What markers cost, and what else the slow path must take off a call.
#pragma once
#include <cstdint>

#include "preload/counters/counters.hpp"

namespace perfregion {

// For one column and one origin. Differences of snapshots, so they may wrap below zero.
struct Cost {
    uint64_t overhead;    // what an empty region reads
    uint64_t pair;        // a fast begin and a fast end, as the region around them sees it
    uint64_t fast_begin;  // the begin's part of that
    uint64_t slow_begin;  // outside its pause
    uint64_t slow_end;
    uint64_t skipped_pair;  // a call that --skip or --every leaves out
};

// A thread's running totals. Only the slow path changes them, and a call takes their growth.
struct Incidents {
    OffCpu in_pauses;      // which are subtracted from the time already
    uint64_t untimed;      // switches whose length is not known
    uint64_t uncorrected;  // calls whose markers' cost is not known
};

}  // namespace perfregion
