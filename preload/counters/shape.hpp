// A snapshot is all that is read at one end of a bracket, as 64-bit words: the time, then each group just
// as read() returns it, so that nothing is copied inside the bracket.
//
// Under --all-threads those are the counts of the process. The same words follow once more for the thread's
// own part, and then the number of markers that other threads have run. The hardware would need twice the
// counters for that, so in the own part it has only the thread's time on a CPU. Last come the words of
// `team_reads`.
#pragma once
#include <algorithm>
#include <cstdint>

#include "common/arch/arch.hpp"
#include "events/event.hpp"
#include "events/plan.hpp"

namespace perfregion {

namespace word {
inline constexpr uint32_t kTime = 0;
inline constexpr uint32_t kSwitches = 1;  // with mapped pages: grows when the thread is switched out
inline constexpr uint32_t kTicksOff = 2;  // in ioctl mode: for how long we have had the counters off
inline constexpr uint32_t kFirstGroup = 3;
// Within a group.
inline constexpr uint32_t kEnabled = 1;
inline constexpr uint32_t kRunning = 2;
inline constexpr uint32_t kValues = 3;
}  // namespace word

// The kernel visits every thread to read the team, so that cost is measured. These are a thread's running
// totals of it, each as it stood when another part of the snapshot was taken.
namespace team_reads {
inline constexpr uint32_t kTicksAtTime = 0;
inline constexpr uint32_t kCpuAtClocks = 1;  // nanoseconds, at the team's task-clock and cpu-clock
inline constexpr uint32_t kCpuAtOwnPart = 2;
inline constexpr uint32_t kWords = 3;
}  // namespace team_reads

// A bit for each group.
using GroupSet = uint64_t;
// In a set of running groups, this stands for no hardware group being among them.
inline constexpr GroupSet kNoHardware = 1UL << layout::kMaxGroups;

// In place of one turn of multiplexing.
inline constexpr uint32_t kAllTurns = UINT32_MAX;
inline constexpr uint32_t kNoTurn = UINT32_MAX - 1;

inline bool has_turn(const GroupPlan& group, uint32_t turn) {
    return turn == kAllTurns || group.turn == turn;
}

struct Shape {
    static constexpr uint32_t kMaxWordsOfPart =
        word::kFirstGroup + layout::kMaxGroups * (word::kValues + kMaxGroupSize);
    static constexpr uint32_t kMaxWords = 2 * kMaxWordsOfPart + 1 + team_reads::kWords;

    const CounterPlan* plan;
    uint32_t words;
    uint32_t columns;
    uint32_t groups;
    uint32_t largest_hardware_group;
    // The first so many groups. Those of the hardware take turns, on one core type or on several.
    uint32_t alternating_groups;
    // The longest time enabled among the groups at `timer_at` is the thread's time on a CPU.
    uint32_t timer_groups;
    GroupSet hardware;
    GroupSet groups_on[kMaxCoreTypes];  // kNoHardware for the first core type that has none
    uint32_t group_at[layout::kMaxGroups];
    uint64_t columns_of[layout::kMaxGroups];  // a bit for each
    uint8_t group_of[layout::kMaxColumns];    // any one that counts it
    // Columns that every core type counts without multiplexing, so that no move between them is a gap.
    uint64_t on_every_core_type;
    // The order in which groups are read. Hardware is innermost. Core types come in the same order at both
    // ends, so that the bracket is as long on one as on another.
    uint8_t at_start[layout::kMaxGroups];
    uint8_t at_stop[layout::kMaxGroups];
    uint32_t timer_at[layout::kMaxGroups];
    uint32_t own_part_at;  // 0 without --all-threads
    // With it: the columns of task-clock and cpu-clock, and how many groups are read before theirs.
    uint64_t clock_columns;
    uint32_t before_clocks_at_start;
    uint32_t before_clocks_at_stop;

    void describe(const CounterPlan& from);

    uint64_t columns_in(GroupSet set) const;

    // A total for each column, less `left_out`, and then each group's times: see layout::ThreadRecord.
    size_t totals_bytes() const { return columns * sizeof(uint64_t) + groups * sizeof(layout::GroupTotal); }
    void write_totals(const uint64_t* from, const uint64_t* to, const uint64_t* left_out,
                      uint64_t* totals) const;

    // These five are for --all-threads.
    uint32_t others_markers_at() const { return 2 * own_part_at; }
    bool others_ran_markers(const uint64_t* from, const uint64_t* to) const {
        return from[others_markers_at()] != to[others_markers_at()];
    }
    uint32_t team_reads_at() const { return others_markers_at() + 1; }
    [[gnu::always_inline]] uint64_t team_reads_growth(const uint64_t* from, const uint64_t* to,
                                                      uint32_t word) const {
        return to[team_reads_at() + word] - from[team_reads_at() + word];
    }
    // What this thread's reads of the team have added to a column's growth.
    [[gnu::always_inline]] uint64_t cost_of_team_reads(const uint64_t* from, const uint64_t* to,
                                                       uint32_t column) const {
        if (column == layout::kTimeColumn) return team_reads_growth(from, to, team_reads::kTicksAtTime);
        return team_reads_growth(from, to, team_reads::kCpuAtClocks) * (clock_columns >> column & 1);
    }

    // What each column grew by between two snapshots. Core types add up.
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

    // A bit for each column that had the hardware throughout. `times_of` gives a group's times. No branch.
    template <class TimesOf>
    [[gnu::always_inline]] uint64_t counted(TimesOf times_of) const {
        uint64_t bits = 1U << layout::kTimeColumn;
        for (uint32_t g = 0; g < groups; ++g) {
            const layout::GroupTotal group = times_of(g);
            bits |= columns_of[g] * (group.running == group.enabled ? 1 : 0);
        }
        for (uint32_t g = 0; g < alternating_groups; ++g)
            bits |= (columns_of[g] & on_every_core_type) * (times_of(g).running != 0 ? 1 : 0);
        return bits;
    }
    [[gnu::always_inline]] uint64_t counted(const uint64_t* from, const uint64_t* to) const {
        return counted([&](uint32_t group) { return times(from, to, group); });
    }

    // The groups that ran at all. No branch.
    template <class TimesOf>
    [[gnu::always_inline]] GroupSet ran(TimesOf times_of) const {
        GroupSet set = 0;
        for (uint32_t g = 0; g < groups; ++g) set |= GroupSet{times_of(g).running != 0} << g;
        return set | kNoHardware * ((set & hardware) == 0 ? 1 : 0);
    }
    [[gnu::always_inline]] GroupSet ran(const uint64_t* from, const uint64_t* to) const {
        return ran([&](uint32_t group) { return times(from, to, group); });
    }

    [[gnu::always_inline]] uint64_t nanoseconds_on_cpu(const uint64_t* from, const uint64_t* to) const {
        int64_t longest = 0;
        for (uint32_t g = 0; g < timer_groups; ++g) {
            const uint32_t enabled = timer_at[g] + word::kEnabled;
            longest = arch::larger(longest, static_cast<int64_t>(to[enabled] - from[enabled]));
        }
        return static_cast<uint64_t>(longest);
    }

    layout::GroupTotal times(const uint64_t* from, const uint64_t* to, uint32_t group) const {
        const uint32_t at = group_at[group];
        return {to[at + word::kEnabled] - from[at + word::kEnabled],
                to[at + word::kRunning] - from[at + word::kRunning]};
    }

private:
    void describe_core_types();
    void add_own_part();
    void find_clocks();
};

}  // namespace perfregion
