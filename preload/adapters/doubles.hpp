// The bits of doubles, made with integers: the library uses no floating-point register.
#pragma once
#include <cstdint>

namespace perfregion {

inline constexpr uint64_t kNotANumber = 0x7ff8000000000000;

// Rounded towards zero.
constexpr uint64_t quotient_as_double(uint64_t dividend, uint32_t divisor) {
    constexpr unsigned kFractionBits = 52;
    if (dividend == 0) return 0;
    uint64_t exponent = 1023 + kFractionBits;
    uint64_t digits = dividend / divisor;
    for (; digits >> kFractionBits > 1; digits >>= 1) ++exponent;
    for (uint64_t rest = dividend % divisor; digits >> kFractionBits == 0; --exponent) {
        digits = 2 * digits + 2 * rest / divisor;
        rest = 2 * rest % divisor;
    }
    return exponent << kFractionBits | (digits & ((1UL << kFractionBits) - 1));
}

}  // namespace perfregion
