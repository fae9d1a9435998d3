// What one region of a scenario read, call by call.
#pragma once
#include <algorithm>

#include "preload/calibration/scratch_tree.hpp"
#include "preload/regions/last.hpp"

namespace perfregion {

inline constexpr uint32_t kMostRounds = 16;
inline constexpr uint32_t kEmptiesInRound = 4;
inline constexpr uint32_t kMostReadings = kMostRounds * kEmptiesInRound;

class Readings {
public:
    void watch(const Slot* slot) { slot_ = slot; }

    bool has_undisturbed() const { return undisturbed_; }

    // A call on another core type says nothing of this one, and one that was partly there is disturbed.
    void add_last_call(const ScratchTree& scratch, bool disturbed) {
        if (slot_ == nullptr || slot_->node == nullptr || count_ == kMostReadings) return;
        const Shape& shape = *scratch.thread().shape;
        const GroupSet ran =
            shape.ran([&](uint32_t group) { return totals::last_times(*slot_->node, shape, group); });
        const bool ran_elsewhere = (ran & scratch.groups_elsewhere()) != 0;
        if (ran_elsewhere && (ran & scratch.groups_here()) == 0) return;
        Reading& reading = readings_[count_++];
        reading.disturbed = disturbed || ran_elsewhere;
        undisturbed_ = undisturbed_ || !reading.disturbed;
        for (uint32_t c = 0; c < shape.columns; ++c) reading.values[c] = last_value(*slot_->name, shape, c);
    }

    struct Summary {
        bool known;
        uint64_t typical;
        uint64_t spread;
    };

    // The median of the calls that no context switch disturbed; if there are none, the least of the rest.
    Summary summary(uint32_t column) const {
        int64_t clean[kMostReadings];
        uint32_t size = 0;
        int64_t least = INT64_MAX;
        for (uint32_t i = 0; i < count_; ++i) {
            if (readings_[i].values[column] == totals::kNotCounted) continue;
            least = std::min(least, readings_[i].values[column]);
            if (!readings_[i].disturbed) clean[size++] = readings_[i].values[column];
        }
        if (least == INT64_MAX) return {};
        if (size == 0) return {true, static_cast<uint64_t>(least), 0};
        std::sort(clean, clean + size);
        return {true, static_cast<uint64_t>(clean[(size - 1) / 2]),
                static_cast<uint64_t>(clean[size * 3 / 4] - clean[size / 4])};
    }

private:
    struct Reading {
        bool disturbed;
        int64_t values[layout::kMaxColumns];
    };
    const Slot* slot_ = nullptr;
    uint32_t count_ = 0;
    bool undisturbed_ = false;
    Reading readings_[kMostReadings];
};

// The detours that a scenario is meant to take, as a sum of tags. Any other disturbs it.
struct Expected {
    uint64_t detours = 0;
    uint64_t harmless = 0;  // a mask of those that do not
};

// In a scenario of one region, what its begin did before it read the counters does not matter.
constexpr Expected in_bracket(uint64_t detours = 0) {
    return {detours, 0xff * (tag_of(Detour::stale_fast_begin) + tag_of(Detour::stale_slow_begin))};
}

// Runs a scenario, and adds the last call of each region to its readings.
template <class Scenario, class... Results>
void observe(const ScratchTree& scratch, Expected expected, Scenario scenario, Results&... results) {
    const Ledger& ledger = scratch.thread().ledger;
    const uint64_t before = ledger.detours;
    scenario();
    const bool disturbed = ((ledger.detours - before) & ~expected.harmless) != expected.detours;
    (results.add_last_call(scratch, disturbed), ...);
}

// An overhead that is too high would make every count too low. So under frequent context switches this
// tries again, each time at another distance from them.
template <class Scenario>
void insist_on(const ScratchTree& scratch, Expected expected, Scenario scenario, Readings& readings) {
    const uint32_t attempts = expected.harmless != 0 ? 32 : 8;  // a parent takes longer
    for (uint32_t attempt = 0; attempt < attempts && !readings.has_undisturbed(); ++attempt) {
        for (uint32_t delay = attempt * 7 % 61; delay != 0; --delay) asm volatile("");
        observe(scratch, expected, scenario, readings);
    }
}

// Differences of typical readings in one column. It notes if one that it was asked for is not known.
class Differences {
public:
    explicit Differences(uint32_t column) : column_(column) {}

    uint64_t typical(const Readings& readings) {
        const Readings::Summary summary = readings.summary(column_);
        if (!readings.has_undisturbed()) doubt_ = std::max(doubt_, summary.typical);
        all_known_ = all_known_ && summary.known;
        return summary.typical;
    }
    uint64_t beyond(const Readings& readings, uint64_t base) { return excess(typical(readings), base); }
    uint64_t spread(const Readings& readings) const { return readings.summary(column_).spread; }
    // The same, but a scenario that was disturbed every time may be wrong by all that it read.
    uint64_t spread_or_doubt(const Readings& readings) const { return std::max(spread(readings), doubt_); }
    bool all_known() const { return all_known_; }

private:
    uint32_t column_;
    uint64_t doubt_ = 0;
    bool all_known_ = true;
};

}  // namespace perfregion
