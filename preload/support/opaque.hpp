// For code that must run the same instructions whatever its data.
#pragma once
#include <cstdint>

namespace perfregion {

// The compiler knows nothing of the result, so it cannot turn arithmetic on it into a branch.
[[gnu::always_inline]] inline uint64_t opaque(uint64_t value) {
    asm("" : "+r"(value));
    return value;
}

// All ones or 0.
[[gnu::always_inline]] inline uint64_t mask_if(bool condition) { return -opaque(condition ? 1 : 0); }

[[gnu::always_inline]] inline uint64_t choose(uint64_t mask, uint64_t if_set, uint64_t if_clear) {
    return if_clear ^ ((if_set ^ if_clear) & mask);
}

}  // namespace perfregion
