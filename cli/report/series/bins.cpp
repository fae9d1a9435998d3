#include "cli/report/series/bins.hpp"

#include <algorithm>
#include <cmath>

#include "cli/profile/saturating.hpp"

namespace perfregion {

Bins::Bins(uint64_t min, uint64_t max, double least_factor) {
    constexpr uint64_t kBins = 48;
    const double spread = (static_cast<double>(max) + 1) / std::max(1.0, static_cast<double>(min));
    const bool few = max - min < kBins;
    const double factor = std::max(least_factor, few ? 1 : std::pow(spread, 1.0 / kBins));
    // Among huge values that lie close together, the factor rounds to 1.
    const uint64_t least_width = factor == 1 ? (max - min) / kBins + 1 : 1;
    for (uint64_t low = min;; low = bins_.back().high + 1) {
        const uint64_t width = at_least_zero(rounded(std::ceil(static_cast<double>(low) * (factor - 1))));
        bins_.push_back({low, low + std::min(std::max(width, least_width) - 1, max - low), 0});
        if (bins_.back().high == max) return;
    }
}

void Bins::add(uint64_t value, uint64_t calls) {
    add_to(std::ranges::lower_bound(bins_.begin(), bins_.end() - 1, value, {}, &Bin::high)->calls, calls);
}

}  // namespace perfregion
