// A sample is all that is read at one end of a bracket, as 64-bit words: the time, then each group just
// as read() returns it, so that nothing is copied inside the bracket.
#pragma once
#include <cstdint>

#include "common/events/plan.hpp"

namespace perfregion {

namespace word {
inline constexpr uint32_t kTime = 0;
inline constexpr uint32_t kFirstGroup = 1;
// Within a group.
inline constexpr uint32_t kEnabled = 1;
inline constexpr uint32_t kRunning = 2;
inline constexpr uint32_t kValues = 3;
// Group 0's first counter: the group that rdpmc can read.
inline constexpr uint32_t kPageValues = kFirstGroup + kValues;
}  // namespace word

struct Shape {
    static constexpr uint32_t kMaxWords =
        word::kFirstGroup + layout::kMaxGroups * (word::kValues + kMaxGroupSize);

    const Plan* plan;
    uint32_t words;
    uint32_t columns;
    uint32_t groups;
    uint32_t group_at[layout::kMaxGroups];
    uint64_t columns_of[layout::kMaxGroups];  // a bit for each
    uint8_t group_of[layout::kMaxColumns];    // any one that counts it
    uint64_t always_counted;  // the time, and columns that core types share without multiplexing
    // The order in which groups are read. Hardware is innermost. Core types come in the same order at both
    // ends, so that the bracket is as long on one as on another.
    uint8_t at_start[layout::kMaxGroups];
    uint8_t at_stop[layout::kMaxGroups];

    void describe(const Plan& from) {
        plan = &from;
        columns = from.columns;
        groups = from.group_count;
        words = word::kFirstGroup;
        uint32_t hardware = 0;
        for (uint32_t g = 0; g < groups; ++g) {
            const GroupPlan& group = from.groups[g];
            group_at[g] = words;
            words += word::kValues + group.size;
            for (uint32_t i = 0; i < group.size; ++i) {
                columns_of[g] |= 1UL << group.counters[i].column;
                group_of[group.counters[i].column] = static_cast<uint8_t>(g);
            }
            at_start[groups - 1 - g] = at_stop[g] = static_cast<uint8_t>(g);
            if (group.source == Source::hardware) ++hardware;
        }
        always_counted = 1U << layout::kTimeColumn;
        for (uint32_t g = 0; from.turns == 1 && hardware > 1 && g < hardware; ++g) {
            at_start[groups - hardware + g] = static_cast<uint8_t>(g);
            always_counted |= columns_of[g];
        }
    }

    // What each column grew by between two samples. Core types add up.
    [[gnu::always_inline]] void growth(const uint64_t* from, const uint64_t* to, uint64_t* by_column) const {
        by_column[layout::kTimeColumn] = to[word::kTime] - from[word::kTime];
        for (uint32_t c = 1; c < columns; ++c) *static_cast<volatile uint64_t*>(&by_column[c]) = 0;
        for (uint32_t g = 0; g < groups; ++g) {
            const GroupPlan& group = plan->groups[g];
            const uint32_t values = group_at[g] + word::kValues;
            for (uint32_t i = 0; i < group.size; ++i) {
                by_column[group.counters[i].column] += to[values + i] - from[values + i];
            }
        }
    }

    // A bit for each column that had the hardware all the way from one sample to the other. No branch.
    [[gnu::always_inline]] uint64_t counted(const uint64_t* from, const uint64_t* to) const {
        uint64_t bits = always_counted;
        for (uint32_t g = 0; g < groups; ++g) {
            const layout::GroupTotal group = times(from, to, g);
            bits |= columns_of[g] * (group.running == group.enabled ? 1 : 0);
        }
        return bits;
    }

    layout::GroupTotal times(const uint64_t* from, const uint64_t* to, uint32_t group) const {
        const uint32_t at = group_at[group];
        return {to[at + word::kEnabled] - from[at + word::kEnabled],
                to[at + word::kRunning] - from[at + word::kRunning]};
    }
};

}  // namespace perfregion
