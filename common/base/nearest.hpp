// How alike two names are, for "did you mean".
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/base/strings.hpp"

namespace perfregion {

// Edits of one character and swaps of two, ignoring case. Exact up to 255 characters; past that, an upper
// bound.
inline size_t edit_distance(std::string_view a, std::string_view b) {
    constexpr size_t kExact = 255;
    const std::string_view a_tail = after_chars(a, kExact);
    const std::string_view b_tail = after_chars(b, kExact);
    const size_t tails = equal_ignoring_case(a_tail, b_tail) ? 0 : std::max(a_tail.size(), b_tail.size());
    a = first_chars(a, kExact);
    b = first_chars(b, kExact);

    // The table's last three rows.
    uint8_t rows[3][kExact + 1];
    for (size_t j = 0; j <= b.size(); ++j) rows[0][j] = static_cast<uint8_t>(j);
    for (size_t i = 1; i <= a.size(); ++i) {
        uint8_t* row = rows[i % 3];
        const uint8_t* above = rows[(i - 1) % 3];
        const uint8_t* two_above = rows[(i + 1) % 3];
        const auto is_same = [&](size_t in_a, size_t in_b) {
            return lower_case(a[in_a]) == lower_case(b[in_b]);
        };
        row[0] = static_cast<uint8_t>(i);
        for (size_t j = 1; j <= b.size(); ++j) {
            int least =
                std::min({above[j - 1] + (is_same(i - 1, j - 1) ? 0 : 1), above[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && is_same(i - 1, j - 2) && is_same(i - 2, j - 1))
                least = std::min(least, two_above[j - 2] + 1);
            row[j] = static_cast<uint8_t>(least);
        }
    }
    return rows[a.size() % 3][b.size()] + tails;
}

// The largest distance at which a name is still a likely typo of `wanted`.
constexpr size_t most_typos_in(std::string_view wanted) {
    return std::min<size_t>((wanted.size() + 1) / 4, 4);
}

// Whether the words of `wanted` begin the first word of `name` and some later ones: l1-miss, of
// L1-dcache-load-misses.
constexpr bool is_short_for(std::string_view wanted, std::string_view name) {
    const auto first_word = [](std::string_view text) {
        return first_chars(text, text.find_first_of("-_."));
    };
    const std::string_view start = first_word(wanted);
    if (wanted.size() < 3 || !equal_ignoring_case(start, first_chars(name, start.size()))) return false;
    for (; !wanted.empty() && !name.empty(); name = after_chars(name, first_word(name).size() + 1)) {
        const std::string_view word = first_word(wanted);
        if (!word.empty() && equal_ignoring_case(word, first_chars(name, word.size())))
            wanted = after_chars(wanted, word.size() + 1);
    }
    return wanted.empty();
}

// The nearest of the offered names that `wanted` is short for, or else is a typo of. The first wins a tie.
class NearestName {
public:
    explicit NearestName(std::string_view wanted) : wanted_(wanted) {}

    void offer(std::string_view name) {
        constexpr size_t kAfterShortForms = 1 << 16;
        const size_t edits = edit_distance(wanted_, name);
        const bool is_short_form = edits == 0 || is_short_for(wanted_, name);
        const size_t distance = edits + (is_short_form ? 0 : kAfterShortForms);
        if (distance >= distance_ || (!is_short_form && edits > most_typos_in(wanted_))) return;
        distance_ = distance;
        best_ = Text<160>(name);
    }
    // Whatever is offered later.
    void settle_on(std::string_view name) {
        distance_ = 0;
        best_ = Text<160>(name);
    }

    // Both are empty if no name was near enough.
    std::string_view best() const { return best_.view(); }
    Text<200> question(std::string_view prefix = {}) const {
        return best_.empty() ? Text<200>() : Text<200>("; did you mean '", prefix, best_, "'?");
    }

private:
    std::string_view wanted_;
    size_t distance_ = SIZE_MAX;
    Text<160> best_;
};

}  // namespace perfregion
