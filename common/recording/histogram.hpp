// Buckets for per-call values: 8 to each power of two, found without a branch.
#pragma once
#include <cstdint>

#include "common/arch/arch.hpp"

namespace perfregion::histogram {

inline constexpr unsigned kFractionBits = 3;
inline constexpr unsigned kBuckets = 64 << kFractionBits;
// Negative values, which a correction can give, fall from here on.
inline constexpr unsigned kFirstNegativeBucket = 63 << kFractionBits;

// Buckets 2 * value + 1, which is never 0, by its top bit and the three below that.
[[gnu::always_inline]] inline uint64_t bucket_of(int64_t value) {
    return arch::log_linear<kFractionBits>(2 * static_cast<uint64_t>(value) + 1);
}

struct Range {
    uint64_t low;
    uint64_t high;  // inclusive
};

// The values of a bucket that can be filled; negative ones count as 0.
inline Range range_of(unsigned bucket) {
    if (bucket >= kFirstNegativeBucket) return {0, 0};
    const unsigned top = bucket >> kFractionBits;
    const uint64_t leading = (1U << kFractionBits) + bucket % (1U << kFractionBits);
    if (top <= kFractionBits) {
        const uint64_t only = leading >> (kFractionBits - top) >> 1;
        return {only, only};
    }
    const unsigned shift = top - kFractionBits - 1;
    return {leading << shift, ((leading + 1) << shift) - 1};
}

}  // namespace perfregion::histogram
