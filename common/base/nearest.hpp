// How alike two names are, for "did you mean".
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/base/strings.hpp"

namespace perfregion {

// Levenshtein distance, ignoring case. Exact up to 255 characters; past that, an upper bound.
inline size_t edit_distance(std::string_view a, std::string_view b) {
    constexpr size_t kExact = 255;
    const std::string_view a_tail = after_chars(a, kExact);
    const std::string_view b_tail = after_chars(b, kExact);
    const size_t tails = equal_ignoring_case(a_tail, b_tail) ? 0 : std::max(a_tail.size(), b_tail.size());
    a = first_chars(a, kExact);
    b = first_chars(b, kExact);

    uint8_t row[kExact + 1];
    for (size_t j = 0; j <= b.size(); ++j) row[j] = static_cast<uint8_t>(j);
    for (const char c : a) {
        int diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const int replaced = diagonal + (lower_case(c) == lower_case(b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = static_cast<uint8_t>(std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row[b.size()] + tails;
}

// The first of the offered names that is nearest to `wanted`.
class NearestName {
public:
    explicit NearestName(std::string_view wanted) : wanted_(wanted) {}

    void offer(std::string_view name) {
        const size_t distance = edit_distance(wanted_, name);
        if (distance >= distance_) return;
        distance_ = distance;
        best_ = Text<160>(name);
    }
    std::string_view best() const { return best_.view(); }

private:
    std::string_view wanted_;
    size_t distance_ = SIZE_MAX;
    Text<160> best_;
};

}  // namespace perfregion
