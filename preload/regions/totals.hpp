// Adding a call to its node. layout.hpp explains the two banks.
#pragma once
#include <atomic>
#include <cstdint>

#include "common/recording/histogram.hpp"
#include "common/recording/layout.hpp"
#include "preload/counters/shape.hpp"

namespace perfregion::totals {

using layout::ColumnTotals;
using layout::GroupTotals;
using layout::NodeRecord;

inline constexpr int64_t kNotCounted = INT64_MIN;

inline ColumnTotals* columns_of(NodeRecord& node) { return layout::tail_of<ColumnTotals>(&node); }

inline GroupTotals* groups_of(NodeRecord& node, const Shape& shape) {
    return layout::tail_of<GroupTotals>(&node, shape.columns * sizeof(ColumnTotals));
}

// One call's update. It has no branch, so that its cost is a constant that can be subtracted.
class Update {
public:
    [[gnu::always_inline]] Update(NodeRecord& node, uint64_t ops)
        : node_(node), from_(node.calls & 1), to_(from_ ^ 1) {
        std::atomic_thread_fence(std::memory_order_release);
        node.ops[to_] = node.ops[from_] + ops;
    }

    uint64_t from() const { return from_; }
    uint64_t to() const { return to_; }

    [[gnu::always_inline]] void add_sums(ColumnTotals& totals, uint64_t raw, uint64_t cost) const {
        totals.raw[to_] = totals.raw[from_] + raw;
        totals.cost[to_] = static_cast<int64_t>(static_cast<uint64_t>(totals.cost[from_]) + cost);
    }

    [[gnu::always_inline]] void add_extremes(ColumnTotals& totals, int64_t value) const {
        totals.max[to_] = arch::larger(totals.max[from_], value);
        totals.min[to_] = arch::smaller(totals.min[from_], value);
    }

    // Returns the corrected value.
    [[gnu::always_inline]] int64_t add_column(uint32_t column, uint32_t* buckets, uint64_t raw,
                                              uint64_t cost) const {
        ColumnTotals& totals = columns_of(node_)[column];
        const auto value = static_cast<int64_t>(raw - cost);
        add_sums(totals, raw, cost);
        ++(buckets + size_t{column} * histogram::kBuckets)[histogram::bucket_of(value)];
        add_extremes(totals, value);
        return value;
    }

    [[gnu::always_inline]] void add_times(GroupTotals& totals, layout::GroupTotal times) const {
        totals.enabled[to_] = totals.enabled[from_] + times.enabled;
        totals.running[to_] = totals.running[from_] + times.running;
        totals.timed_calls[to_] = totals.timed_calls[from_] + (times.enabled != 0 ? 1 : 0);
    }

    [[gnu::always_inline]] void commit() const {
        std::atomic_thread_fence(std::memory_order_release);
        ++node_.calls;
    }

private:
    NodeRecord& node_;
    uint64_t from_;
    uint64_t to_;
};

// A call as the slow path knows it.
struct Finished {
    uint64_t ops;
    const uint64_t* start;  // null: it was not measured
    const uint64_t* stop;
    const uint64_t* spent_before;
    const uint64_t* spent;
    const uint64_t* baseline;  // if set, the call replaces what was added since, which lies within it
    bool missed;               // only its time is known
    bool inner;                // within another call of its region, so no sample of its own
};

// Gives the call's corrected value in each column, or kNotCounted.
void add(NodeRecord& node, uint32_t* buckets, const Shape& shape, const Finished& call, int64_t* values);

// The same for the node's last call, if that was an ordinary one: it is how the two banks differ.
[[gnu::always_inline]] inline int64_t last_value(NodeRecord& node, const Shape& shape, uint32_t column) {
    const uint64_t bank = node.calls & 1;
    const auto growth = [bank](const auto& banks) {
        return static_cast<uint64_t>(banks[bank]) - static_cast<uint64_t>(banks[bank ^ 1]);
    };
    if ((shape.always_counted >> column & 1) == 0) {
        const GroupTotals& times = groups_of(node, shape)[shape.group_of[column]];
        if (growth(times.running) != growth(times.enabled)) return kNotCounted;
    }
    return static_cast<int64_t>(growth(columns_of(node)[column].raw) - growth(columns_of(node)[column].cost));
}

size_t baseline_words(const Shape& shape);
void save_baseline(NodeRecord& node, const Shape& shape, uint64_t* baseline);

size_t tail_bytes(const Shape& shape);
void initialise(NodeRecord& node, const Shape& shape);
void move_early_samples(NodeRecord& node, const Shape& shape, uint32_t* buckets);

}  // namespace perfregion::totals
