// Running sums over calls, and the one way to add them: for a region, for a part of it, and over runs.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cli/profile/distribution.hpp"

namespace perfregion {

inline constexpr size_t kTimeEvent = 0;

// Why an event's sum is not simply what the hardware counted in every call.
struct Gaps {
    bool scaled = false;       // for multiplexing
    bool unscheduled = false;  // some calls had counters that never got the hardware
    bool core_type = false;    // some time was spent on cores that do not count it
    bool dead = false;         // some calls had a counter that never counts
    bool uncorrected = false;  // some markers' cost was not known, and is still in it
};

// One run's part in an event. A run that never entered the region counted 0.
struct RunReading {
    uint64_t calls = 0;
    uint64_t outer_calls = 0;
    uint64_t ops = 0;
    std::optional<uint64_t> value = 0;
};

struct EventTally {
    uint64_t calls = 0;    // that were counted, even in part
    double covered = 0;    // the same, each weighted by its running share
    double scaled_up = 0;  // what scaling made up of the rest
    int64_t raw = 0;
    int64_t net = 0;  // scaled and corrected; may be negative
    double uncertainty = 0;
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    Distribution distribution;
    int64_t children = 0;  // the sum of their values
    bool children_known = true;
    bool values_lost = false;
    Gaps gaps;
    // Only in a profile of several runs. `raw`, `net`, `uncertainty` and `children` are then their means.
    std::vector<RunReading> runs;
};

// So many calls took so long: off the CPU, or in the markers.
struct CallsAndTime {
    uint64_t calls = 0;
    uint64_t nanoseconds = 0;

    bool operator==(const CallsAndTime&) const = default;
};

struct CallCounts {
    uint64_t calls = 0;
    uint64_t outer_calls = 0;  // those that carry counts: all but the recursive ones
    uint64_t unfinished = 0;
    uint64_t skipped_calls = 0;  // in no other figure
    uint64_t nested_calls = 0;   // that were measured inside its own
    uint64_t ops = 0;
    std::optional<CallsAndTime> off_cpu;  // only if it is known of every call

    bool entered() const { return calls != 0 || unfinished != 0 || skipped_calls != 0; }
};

inline constexpr auto kCallSums = {&CallCounts::calls,        &CallCounts::outer_calls,
                                   &CallCounts::unfinished,   &CallCounts::skipped_calls,
                                   &CallCounts::nested_calls, &CallCounts::ops};

// How many threads made the calls, and the largest total time of any one.
class ThreadTally {
public:
    ThreadTally() = default;
    ThreadTally(uint64_t threads, int64_t elapsed) : threads_(threads), earlier_(elapsed) {}

    // A thread's calls come one after the other.
    void add(size_t thread, int64_t nanoseconds);

    uint64_t threads() const { return threads_; }
    int64_t elapsed() const { return std::max(earlier_, latest_); }

private:
    uint64_t threads_ = 0;
    size_t latest_thread_ = SIZE_MAX;
    int64_t latest_ = 0;
    int64_t earlier_ = 0;
};

struct Tally : CallCounts {
    ThreadTally by_thread;
    bool has_children = false;
    bool children_stick_out = false;  // some of their counts lie outside the finished calls
    std::vector<EventTally> events;   // lacks the trailing events that were never counted here
};

RunReading sum_of(std::span<const RunReading> runs);
EventTally& event_in(Tally& tally, size_t event);

void add(Gaps& sum, Gaps more);
void add(EventTally& sum, const EventTally& more);
void add_calls(CallCounts& sum, const CallCounts& more);
// `more` is of that one thread.
void add(Tally& sum, const Tally& more, size_t thread);

// Takes the child's counts off the parent's self.
void add_child(Tally& parent, const Tally& child);

// The same calls inside another of their own name: they add to the calls and to self, but to no total.
Tally as_recursive(const Tally& tally);

}  // namespace perfregion
