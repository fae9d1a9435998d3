// From what one node recorded to a tally: corrected, scaled, and with its uncertainty.
#pragma once

#include <array>
#include <span>

#include "cli/profile/tally.hpp"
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

using CallsByOrigin = std::array<Calls, recorded::kOrigins>;

// For each node, the calls of all its descendants.
std::vector<CallsByOrigin> calls_below_each(const recorded::Process& process);

// A node, with what is needed to read it.
struct NodeInContext {
    const recorded::Node& node;
    const recorded::Calibration* calibration;
    layout::Origin origin;
    const CallsByOrigin& calls_below;
    std::span<const EventSource> sources;
    bool sees_off_cpu;
    double sampling_nanoseconds;  // what --hot added to its time
    bool counts_all_threads = false;
};

Tally tally_of(const NodeInContext& context);

// Those that carry counts in this column.
uint64_t counted_calls_of(const recorded::Node& node, uint32_t column);

// Adds one reading of an event, which stands for `calls` calls. False if it is no count.
bool add_reading(EventTally& tally, const EventSource& source, const recorded::Column& column,
                 std::span<const recorded::GroupTimes> groups, uint64_t calls);

}  // namespace perfregion
