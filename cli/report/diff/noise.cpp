#include "cli/report/diff/noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace perfregion::diff {
namespace {

double runs_in(const Estimate& estimate) { return static_cast<double>(estimate.runs.size()); }

double variance_of(const Estimate& estimate) {
    const double mean = std::accumulate(estimate.runs.begin(), estimate.runs.end(), 0.0) / runs_in(estimate);
    double squares = 0;
    for (const double run : estimate.runs) squares += (run - mean) * (run - mean);
    return squares / (runs_in(estimate) - 1);
}

double welch_width(const Estimate& before, const Estimate& after) {
    const double first = variance_of(before) / runs_in(before);
    const double variance = first + variance_of(after) / runs_in(after);
    if (variance == 0) return 0;
    const double share = first / variance;
    const double degrees =
        1 / (share * share / (runs_in(before) - 1) + (1 - share) * (1 - share) / (runs_in(after) - 1));
    return student_95(degrees) * std::sqrt(variance);
}

// How far from their mean one more of these runs would fall.
double prediction_width(const Estimate& estimate) {
    if (estimate.runs.size() < 2) return 0;
    return student_95(runs_in(estimate) - 1) * std::sqrt(variance_of(estimate) * (1 + 1 / runs_in(estimate)));
}

}  // namespace

double student_95(double degrees) {
    constexpr std::array kFew{12.7062, 4.30265, 3.18245, 2.77645, 2.57058};
    degrees = degrees >= 1 ? degrees : 1;
    if (degrees < kFew.size()) {
        const double below = std::floor(degrees);
        const auto row = static_cast<size_t>(below) - 1;
        const double way = (1 - below / degrees) * (below + 1);  // even in 1 / degrees
        return kFew.at(row) * std::pow(kFew.at(row + 1) / kFew.at(row), way);
    }
    // The Cornish-Fisher series about the normal distribution's point.
    return 1.959964 + (2.372272 + (2.822499 + (2.555850 + 1.589534 / degrees) / degrees) / degrees) / degrees;
}

Margin margin_between(const Estimate& before, const Estimate& after) {
    if (before.runs.size() > 1 && after.runs.size() > 1) return {welch_width(before, after), "welch"};
    const double uncertainty = before.uncertainty + after.uncertainty;
    const double spread = std::max(prediction_width(before), prediction_width(after));
    return spread > uncertainty ? Margin{spread, "spread"} : Margin{uncertainty, "uncertainty"};
}

}  // namespace perfregion::diff
