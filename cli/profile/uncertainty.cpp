#include "cli/profile/uncertainty.hpp"

#include <algorithm>
#include <cmath>

namespace perfregion {
namespace {

// The caller's own instructions around a marker differ by this much from those that were calibrated.
constexpr double kCallerGlue = 4;
// A marker that is warm during calibration can still miss in the program.
constexpr double kStrayMisses = 1;
// The kernel's code and data take the place of ours, and of the program's.
constexpr double kStrayMissesAfterKernel = 16;
// The kernel rotates multiplexed groups at its tick, commonly 250 Hz.
constexpr double kSliceNanoseconds = 4e6;
// One or two waits for memory, which a call would have shared with its neighbours.
constexpr double kOverlapNanoseconds = 500;
constexpr double kOverlapCycles = 1500;
constexpr double kSlotsInACycle = 8;
// More than a begin and an end commonly take, even with system calls.
constexpr double kUnknownNanoseconds = 20'000;
constexpr double kUnknownCycles = 50'000;
constexpr double kUnknownCount = 5000;
// The kernel's work on either side of a switch, and the cold caches after it.
constexpr double kSwitchNanoseconds = 10'000;
// Mapped pages learn of the first few faults after each renewal from a ring, which makes those dearer.
constexpr double kRecordedFaults = 16;
constexpr double kRecordedFaultNanoseconds = 1000;

// An edit elsewhere changes the padding that is run through, and the lines and sets that are touched.
constexpr uint64_t kSimulatedInstructions = 5;
constexpr uint64_t kSimulatedMisses = 40;

double of_one_call(layout::Nature nature, bool enters_kernel, uint64_t subtracted, uint64_t spread) {
    const auto scatter = static_cast<double>(spread);
    switch (nature) {
    case layout::Nature::retired: return scatter + kCallerGlue;
    case layout::Nature::kernel: return scatter;
    case layout::Nature::duration:
    case layout::Nature::slots:
    case layout::Nature::cycles: return scatter + static_cast<double>(subtracted) / 2;
    default: return scatter + (enters_kernel ? kStrayMissesAfterKernel : kStrayMisses);
    }
}

bool reads_by_system_call(layout::Mode mode) {
    return mode == layout::Mode::read || mode == layout::Mode::ioctl;
}

}  // namespace

double own_uncertainty(layout::Nature nature, layout::Mode mode, const layout::OriginCalibration& costs,
                       uint64_t calls) {
    return static_cast<double>(calls) *
           of_one_call(nature, reads_by_system_call(mode), costs.overhead, costs.spread);
}

double nested_uncertainty(layout::Nature nature, layout::Mode mode, const layout::OriginCalibration& costs,
                          Calls calls) {
    const double measured = of_one_call(nature, reads_by_system_call(mode), costs.pair, costs.pair_spread);
    // A skipped call reads no counter, and has no spread of its own.
    const double skipped =
        of_one_call(nature, false, costs.skipped_pair, std::min(costs.pair_spread, costs.skipped_pair));
    return static_cast<double>(calls.measured) * measured + static_cast<double>(calls.skipped) * skipped;
}

double overlap_allowance(layout::Nature nature, uint64_t nested_calls) {
    const auto calls = static_cast<double>(nested_calls);
    switch (nature) {
    case layout::Nature::duration: return calls * kOverlapNanoseconds;
    case layout::Nature::cycles: return calls * kOverlapCycles;
    case layout::Nature::slots: return calls * kOverlapCycles * kSlotsInACycle;
    default: return 0;
    }
}

double uncorrected_allowance(layout::Nature nature, uint64_t calls) {
    switch (nature) {
    case layout::Nature::kernel: return 0;
    case layout::Nature::duration: return static_cast<double>(calls) * kUnknownNanoseconds;
    case layout::Nature::cycles: return static_cast<double>(calls) * kUnknownCycles;
    case layout::Nature::slots: return static_cast<double>(calls) * kUnknownCycles * kSlotsInACycle;
    default: return static_cast<double>(calls) * kUnknownCount;
    }
}

double team_allowance(layout::Nature nature, uint64_t calls) { return uncorrected_allowance(nature, calls); }

uint64_t simulated_floor(layout::Nature nature) {
    return nature == layout::Nature::retired ? kSimulatedInstructions : kSimulatedMisses;
}

double ring_allowance(layout::Mode mode, uint64_t faults, uint64_t calls) {
    if (mode != layout::Mode::mapped && mode != layout::Mode::rdpmc) return 0;
    return std::min(static_cast<double>(faults), kRecordedFaults * static_cast<double>(calls)) *
           kRecordedFaultNanoseconds;
}

double switch_allowance(double switched_calls, double calls) {
    return waits_by_accident(switched_calls, calls) ? switched_calls * kSwitchNanoseconds : 0;
}

double estimate_uncertainty(double unseen, Running running) {
    return unseen / std::sqrt(1 + running.nanoseconds / kSliceNanoseconds);
}

Verdict verdict_of(uint64_t value, uint64_t uncertainty) {
    if (uncertainty <= value / kGoodRatio) return Verdict::good;
    return uncertainty <= value / kNoisyRatio ? Verdict::noisy : Verdict::too_small;
}

std::string_view name_of(Verdict verdict) {
    switch (verdict) {
    case Verdict::good: return "good";
    case Verdict::noisy: return "noisy";
    default: return "too small";
    }
}

}  // namespace perfregion
