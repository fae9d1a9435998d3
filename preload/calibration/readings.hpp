// What one region of a scenario read, call by call.
#pragma once
#include <algorithm>

#include "preload/bracket/thread.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {

inline constexpr uint32_t kMostRounds = 16;
inline constexpr uint32_t kEmptiesInRound = 4;
inline constexpr uint32_t kMostReadings = kMostRounds * kEmptiesInRound;

class Readings {
public:
    void watch(const Slot* slot) { node_ = slot != nullptr ? slot->node : nullptr; }

    void forget() { count_ = 0; }
    bool has_undisturbed() const { return undisturbed_; }

    void add_last_call(const Shape& shape, bool disturbed) {
        if (node_ == nullptr || count_ == kMostReadings) return;
        undisturbed_ = undisturbed_ || !disturbed;
        Reading& reading = readings_[count_++];
        reading.disturbed = disturbed;
        for (uint32_t c = 0; c < shape.columns; ++c) reading.values[c] = totals::last_value(*node_, shape, c);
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
    layout::NodeRecord* node_ = nullptr;
    uint32_t count_ = 0;
    bool undisturbed_ = false;
    Reading readings_[kMostReadings];
};

// Runs a scenario, and adds the last call of each region to its readings.
template <class Scenario, class... Results>
void observe(const Thread& thread, Scenario scenario, Results&... results) {
    const uint32_t before = thread.counters.disturbances();
    scenario();
    const bool disturbed = thread.counters.disturbances() != before;
    (results.add_last_call(*thread.shape, disturbed), ...);
}

// For a scenario of one region, which only a detour between its own two reads disturbs.
template <class Scenario>
void observe_bracket(const Thread& thread, Scenario scenario, Readings& readings, uint32_t late_ends = 0) {
    const uint32_t late_before = thread.ledger.late_ends;
    const uint32_t fallbacks_before = thread.counters.fallbacks();
    scenario();
    readings.add_last_call(*thread.shape, thread.ledger.late_ends - late_before != late_ends ||
                                              thread.counters.fallbacks() != fallbacks_before);
}

// An overhead that is too high would make every count too low. So under frequent context switches this
// tries again, each time at another distance from them.
template <class Scenario>
void insist_on_bracket(const Thread& thread, Scenario scenario, Readings& readings, uint32_t late_ends = 0) {
    for (uint32_t attempt = 0; attempt < kMostReadings && !readings.has_undisturbed(); ++attempt) {
        for (uint32_t delay = attempt * 7 % 61; delay != 0; --delay) asm volatile("");
        observe_bracket(thread, scenario, readings, late_ends);
    }
}

// Differences of typical readings in one column. It notes if one that it was asked for is not known.
class Differences {
public:
    explicit Differences(uint32_t column) : column_(column) {}

    uint64_t typical(const Readings& readings) {
        const Readings::Summary summary = readings.summary(column_);
        all_known_ = all_known_ && summary.known;
        return summary.typical;
    }
    uint64_t beyond(const Readings& readings, uint64_t base) {
        return static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(typical(readings) - base), 0));
    }
    bool all_known() const { return all_known_; }

private:
    uint32_t column_;
    bool all_known_ = true;
};

}  // namespace perfregion
