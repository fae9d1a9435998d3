// What the markers have cost a thread so far. A call's correction is how much that grew meanwhile.
//
// The fast path costs a constant, which is calibrated. The slow path does not, so it is a pause: it
// samples the counters before and after its work, and only the ends outside those samples are calibrated.
#pragma once
#include <cstddef>
#include <cstdint>

#include "common/recording/layout.hpp"
#include "preload/regions/origin.hpp"

namespace perfregion {

struct Call;

// For one column. Differences of samples, so they may wrap below zero.
struct Cost {
    uint64_t overhead;    // what an empty region reads
    uint64_t pair;        // a fast begin and a fast end, as the region around them sees it
    uint64_t fast_begin;  // the begin's part of that
    uint64_t slow_begin;  // outside its pause
    uint64_t slow_end;
    uint64_t late_read;     // what a changed page lock adds before the counters are read
    uint64_t skipped_pair;  // a call that --skip or --every leaves out
};

struct Ledger {
    uint64_t spent[layout::kMaxColumns];
    Cost costs[kOrigins][layout::kMaxColumns];
    uint64_t last_pause[layout::kMaxColumns];  // also stands in for one that multiplexing did not count

    // Context switches were too frequent to calibrate a second try, so read() is the smaller error.
    bool late_read_unknown;

    // Samples.
    uint64_t* now;
    uint64_t* paused_at;
    uint64_t* spare;

    // A slow begin's pause ends with the start of its call, and is added to `spent` later.
    Call* pausing;
    const Cost* pausing_costs;
    bool pausing_is_raw;
    uint32_t restarts;
    uint32_t late_ends;

    static constexpr size_t kSamples = 3;
    void use_samples(uint64_t* memory, size_t words) {
        now = memory;
        paused_at = memory + words;
        spare = memory + 2 * words;
    }
};

}  // namespace perfregion
