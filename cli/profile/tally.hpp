// Running sums over the nodes that make up a region, or one thread's or process's part in it.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cli/profile/distribution.hpp"
#include "cli/profile/uncertainty.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

// Where one process keeps one of the profile's events.
struct EventSource {
    size_t event = 0;
    uint32_t column = 0;
    layout::Nature nature = layout::Nature::other;
    layout::ClockRate rate{1, 1};
    uint32_t groups = 0;
    bool misses_a_core_type = false;
    uint32_t groups_of_its_core_types = 0;
    bool is_dead = false;
    bool counts_faults = false;
};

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
    uint64_t children = 0;  // the sum of their values
    bool children_known = true;
    bool values_lost = false;
    Gaps gaps;
    // Only in a profile of several runs. `raw`, `net`, `uncertainty` and `children` are then their means.
    std::vector<RunReading> runs;
};

// The calls in which the thread was switched out, and for how long.
struct OffCpu {
    uint64_t calls = 0;
    uint64_t nanoseconds = 0;

    bool operator==(const OffCpu&) const = default;
};

struct Tally {
    uint64_t calls = 0;
    uint64_t outer_calls = 0;  // those that carry counts: all but the recursive ones
    uint64_t unfinished = 0;
    uint64_t skipped_calls = 0;  // in no other figure
    uint64_t nested_calls = 0;   // that were measured inside its own
    uint64_t ops = 0;
    uint64_t threads = 0;           // 0 where it is not known
    std::optional<OffCpu> off_cpu;  // only if it is known of every call
    std::optional<size_t> last_thread;
    bool children_stick_out = false;  // some of their counts lie outside this region's finished calls
    bool whole_process = false;       // counted from outside: its threads are unknown, and it has no share
    std::vector<EventTally> events;   // lacks the trailing events that were never counted here

    bool entered() const { return calls != 0 || unfinished != 0 || skipped_calls != 0; }
};

using CallsByOrigin = std::array<Calls, recorded::kOrigins>;

// A node, with what is needed to read it.
struct NodeInContext {
    const recorded::Node& node;
    size_t thread;  // in the profile; a thread's nodes must be added one after the other
    const recorded::Calibration* calibration;
    layout::Origin origin;
    const CallsByOrigin& calls_below;  // of all its descendants
    std::span<const EventSource> sources;
    bool sees_off_cpu;
    bool with_call_values = true;  // or else the tally gets no figures for single calls
};

// Those that carry counts in this column.
uint64_t counted_calls_of(const recorded::Node& node, uint32_t column);

RunReading sum_of(std::span<const RunReading> runs);

EventTally& event_in(Tally& tally, size_t event);

void add_node(Tally& tally, const NodeInContext& context);

// Before the calls that `more` is of are added to the tally's.
void add_off_cpu(Tally& tally, const std::optional<OffCpu>& more);

// Adds one reading of an event, which stands for `calls` calls. False if it is no count.
bool add_reading(EventTally& tally, const EventSource& source, const recorded::Column& column,
                 std::span<const recorded::GroupTimes> groups, uint64_t calls);

void add_gaps(Gaps& sum, Gaps more);

// Adds the calls of another run or process, whose value counts as at least 0.
void add_sums(EventTally& sum, const EventTally& more);

// Once both have all their nodes.
void add_child(Tally& parent, const Tally& child);

}  // namespace perfregion
