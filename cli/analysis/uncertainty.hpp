// How far a corrected value may be from the truth, and what that means for its use.
#pragma once
#include <cstdint>
#include <string_view>

#include "cli/analysis/scaling.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

enum class Verdict { good, noisy, too_small };

// A value is good from this many times its uncertainty, and noisy from that many.
inline constexpr uint64_t kGoodRatio = 20;
inline constexpr uint64_t kNoisyRatio = 2;

// Of subtracting the markers of `calls` calls and of `nested_calls` calls inside them.
double correction_uncertainty(layout::Nature nature, const layout::ColumnCalibration& calibration,
                              uint64_t calls, uint64_t nested_calls);

// Of having added `unseen` to a multiplexed count.
double estimate_uncertainty(double unseen, Running running);

Verdict verdict_of(uint64_t value, uint64_t uncertainty);

std::string_view name_of(Verdict verdict);

}  // namespace perfregion
