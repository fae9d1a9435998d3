// Arithmetic that stops at the ends of its range, since a damaged file can hold any number.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>

namespace perfregion {

using Wide = __int128;

inline int64_t saturated(Wide value) {
    return static_cast<int64_t>(std::clamp<Wide>(value, -INT64_MAX, INT64_MAX));
}

inline int64_t rounded(double value) {
    return saturated(static_cast<Wide>(std::clamp(std::round(value), -1e19, 1e19)));
}

inline uint64_t at_least_zero(int64_t value) { return value < 0 ? 0 : static_cast<uint64_t>(value); }

inline void add_to(int64_t& sum, int64_t term) { sum = saturated(Wide{sum} + term); }

inline void add_to(uint64_t& sum, uint64_t term) { sum += std::min(term, UINT64_MAX - sum); }

}  // namespace perfregion
