// What the markers have cost a thread so far. A call's correction is how much that grew meanwhile.
//
// The fast path costs a constant, which is calibrated. The slow path does not, so it is a pause: it
// reads the counters before and after its work, and only the ends outside those snapshots are calibrated.
#pragma once
#include <cstddef>
#include <cstdint>

#include "common/recording/layout.hpp"
#include "preload/regions/cost.hpp"
#include "preload/sites/hook.hpp"

namespace perfregion {

struct Call;

// A marker that finds its view out of date asks the kernel. Each way there adds a constant of its own.
enum class Detour : uint32_t {
    stale_end,
    interrupted_end,
    stale_fast_begin,
    stale_slow_begin,
    start_by_read,  // the view could not be renewed
};
inline constexpr uint32_t kDetours = 5;

// So that one word can tell which detours were taken.
constexpr uint64_t tag_of(Detour detour) { return 1UL << (8 * static_cast<uint32_t>(detour)); }

// Work of ours that is no part of a begin or an end. Each has a constant.
enum class Errand : uint32_t {
    idle_probe,  // one that finds its loop closed
    split,       // finding the hook of an argument's value
    slow_split,  // the same, outside its pause
};
inline constexpr uint32_t kErrands = 3;

// For one reader on one type of core.
struct Costs {
    Cost of[kOrigins][layout::kMaxColumns];
    uint64_t detours[kDetours][layout::kMaxColumns];
    uint64_t errands[kErrands][layout::kMaxColumns];

    [[gnu::always_inline]] uint64_t* of_errand(Errand errand) {
        return errands[static_cast<uint32_t>(errand)];
    }
};

// What a column grew by in a pause, during which it was counted for so long.
struct PauseRate {
    uint64_t growth;
    uint64_t nanoseconds;
};

struct Ledger {
    uint64_t spent[layout::kMaxColumns];
    Costs costs;
    PauseRate last_pause[layout::kMaxColumns];  // stands in for one that multiplexing did not count
    Incidents incidents;
    uint64_t not_in_markers;  // of the ticks that are spent: time off the CPU, and long work of ours

    GroupSet running;  // at the last slow marker
    GroupSet foreign;  // `costs` are not for a thread on which one of these runs
    GroupSet unknown;  // those of them for which no better costs could be measured
    uint64_t unknown_columns;

    // Snapshots.
    uint64_t* now;
    uint64_t* paused_at;
    uint64_t* resumed_at;
    uint64_t* spare;
    uint64_t running_in_pause[layout::kMaxColumns];  // scratch, kept off the program's stack

    // A pause ends with the last thing that its marker does, so the next one adds it to `spent`.
    enum class Taken : uint8_t { as_snapshot, raw, from_kernel };
    uint64_t* pause_end;  // null once it has
    Taken pause_end_taken;
    bool counters_changed;  // in the pause, so that only its time can be told
    bool pause_is_in_no_marker;
    bool events_were_switched;  // by the program: time with them off looks like time off the CPU
    Call* pausing;              // the call whose start that is, if any
    uint32_t restarts;
    uint64_t detours;  // the sum of their tags

    static constexpr size_t kSnapshots = 4;
    void use_snapshots(uint64_t* memory, size_t words) {
        now = memory;
        paused_at = memory + words;
        resumed_at = memory + 2 * words;
        spare = memory + 3 * words;
    }
};

}  // namespace perfregion
