#include "cli/analysis/uncertainty.hpp"

#include <cmath>

namespace perfregion {
namespace {

// The caller's own instructions around a marker differ by this much from those that were calibrated.
constexpr double kCallerGlue = 4;
// A marker that is warm during calibration can still miss in the program.
constexpr double kStrayMisses = 1;
// The kernel rotates multiplexed groups at its tick, commonly 250 Hz.
constexpr double kSliceNanoseconds = 4e6;

double of_one_call(layout::Nature nature, uint64_t subtracted, uint64_t spread) {
    const auto scatter = static_cast<double>(spread);
    switch (nature) {
    case layout::Nature::retired: return scatter + kCallerGlue;
    case layout::Nature::kernel: return scatter;
    case layout::Nature::duration:
    case layout::Nature::cycles: return scatter + static_cast<double>(subtracted) / 2;
    default: return scatter + kStrayMisses;
    }
}

}  // namespace

double correction_uncertainty(layout::Nature nature, const layout::ColumnCalibration& calibration,
                              uint64_t calls, uint64_t nested_calls) {
    return static_cast<double>(calls) * of_one_call(nature, calibration.overhead, calibration.spread) +
           static_cast<double>(nested_calls) * of_one_call(nature, calibration.pair, calibration.spread);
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
