// How much of a region an event's sum stands for. Every status of a count comes from here.
#pragma once

#include <optional>
#include <string_view>

#include "cli/profile/tally.hpp"

namespace perfregion {

// From the best to the worst.
enum class Status : uint8_t { measured, simulated, estimated, partial, not_counted, unsupported, denied };

std::string_view name_of(Status status);
// A name that this release does not know is not-counted.
Status status_named(std::string_view name);

inline bool has_value(Status status) { return status <= Status::partial; }
// Whether the value stands for every call.
inline bool is_complete(Status status) { return status <= Status::estimated; }

struct Coverage {
    Status status = Status::not_counted;
    bool misses_a_core_type = false;
    bool took_turns = false;       // on the hardware, with other events
    const char* reason = nullptr;  // null if it is measured, or if the event's own reason holds
    double coverage = 0;           // the share of the calls that was really counted
    double reach = 0;              // the share that the value stands for: more than that if it is scaled
};

Coverage coverage_of(const Tally& tally, size_t event);

// The calls and operations of all the runs that were to count the event.
RunReading extent_of(const Tally& tally, size_t event);

inline constexpr const char* kNoFinishedCall = "no call has finished";
inline constexpr const char* kDeadReason =
    "its counter opened and ran but stayed at 0, as under a hypervisor's filter";

}  // namespace perfregion
