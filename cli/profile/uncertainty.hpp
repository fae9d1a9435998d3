// How far a corrected value may be from the truth, and what that means for its use.
#pragma once
#include <cstdint>
#include <string_view>

#include "cli/profile/scaling.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

enum class Verdict : uint8_t { good, noisy, too_small };

// A value is good from this many times its uncertainty, and noisy from that many.
inline constexpr uint64_t kGoodRatio = 20;
inline constexpr uint64_t kNoisyRatio = 2;

// Calls of one origin.
struct Calls {
    uint64_t measured = 0;
    uint64_t skipped = 0;
};

// Of subtracting the markers of a region's own calls, and of calls inside them. In the column's unit.
double own_uncertainty(layout::Nature nature, layout::Mode mode, const layout::OriginCalibration& costs,
                       uint64_t calls);
double nested_uncertainty(layout::Nature nature, layout::Mode mode, const layout::OriginCalibration& costs,
                          Calls calls);

// The rest are in the event's unit. This is for the overlap that the fences of nested calls prevent.
double overlap_allowance(layout::Nature nature, uint64_t nested_calls);

// For calls whose markers' cost is unknown, and still in the count.
double uncorrected_allowance(layout::Nature nature, uint64_t calls);

// With --all-threads: the other threads go on for as long as a marker takes.
double team_allowance(layout::Nature nature, uint64_t calls);

// Of a simulated total, however many calls it has. The simulator repeats exactly, but an unrelated edit moves
// the program's code and data, and with them a few misses.
uint64_t simulated_floor(layout::Nature nature);

// Whether a region's time is judged without its time off the CPU, as most of its calls do not wait.
inline bool waits_by_accident(double switched_calls, double calls) { return 2 * switched_calls <= calls; }

// For what the switches themselves then add to the time. 0 for a region that waits by nature.
double switch_allowance(double switched_calls, double calls);

// Of the time of `calls` calls, nested ones included, that took so many page faults.
double ring_allowance(layout::Mode mode, uint64_t faults, uint64_t calls);

// Of having added `unseen` to a multiplexed count.
double estimate_uncertainty(double unseen, Running running);

Verdict verdict_of(uint64_t value, uint64_t uncertainty);

std::string_view name_of(Verdict verdict);

}  // namespace perfregion
