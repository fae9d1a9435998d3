// Adding a call to its node. layout.hpp explains the two banks.
#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "common/recording/histogram.hpp"
#include "common/recording/layout.hpp"
#include "preload/regions/cost.hpp"
#include "preload/support/opaque.hpp"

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
        : from_(opaque(reinterpret_cast<uintptr_t>(&node) + (node.calls & 1) * sizeof(uint64_t))),
          to_(opaque(from_ ^ sizeof(uint64_t))) {
        std::atomic_thread_fence(std::memory_order_release);
        add(reinterpret_cast<uintptr_t>(node.ops) - reinterpret_cast<uintptr_t>(&node), ops);
        asm volatile("" ::: "memory");
    }

    // Offsets in the node.
    static size_t column_at(size_t column) { return sizeof(NodeRecord) + column * sizeof(ColumnTotals); }
    static size_t group_at(const Shape& shape, uint32_t group) {
        return column_at(shape.columns) + group * sizeof(GroupTotals);
    }

    [[gnu::always_inline]] void add_sums(size_t column, uint64_t raw, uint64_t cost) const {
        add(column_at(column) + offsetof(ColumnTotals, raw), raw);
        add(column_at(column) + offsetof(ColumnTotals, cost), cost);
    }

    // The minimum and the maximum take in one value each.
    [[gnu::always_inline]] void add_extremes(size_t column, int64_t low, int64_t high) const {
        const size_t min = column_at(column) + offsetof(ColumnTotals, min);
        const size_t max = column_at(column) + offsetof(ColumnTotals, max);
        at(to_, max) = arch::larger(at(from_, max), high);
        at(to_, min) = arch::smaller(at(from_, min), low);
    }

    // Gives the corrected value to `keep`.
    template <class Keep>
    [[gnu::always_inline]] void add_column(size_t column, uint32_t* buckets, uint64_t raw, uint64_t cost,
                                           Keep keep) const {
        const auto value = static_cast<int64_t>(raw - cost);
        add_sums(column, raw, cost);
        keep(column, value);
        ++(buckets + column * histogram::kBuckets)[histogram::bucket_of(value)];
        add_extremes(column, value, value);
        asm volatile("" ::: "memory");  // one column at a time needs no saved register
    }

    [[gnu::always_inline]] void add_times(const Shape& shape, uint32_t group, layout::GroupTotal times,
                                          bool timed) const {
        add(group_at(shape, group) + offsetof(GroupTotals, enabled), times.enabled);
        add(group_at(shape, group) + offsetof(GroupTotals, running), times.running);
        add(group_at(shape, group) + offsetof(GroupTotals, timed_calls), timed ? 1 : 0);
    }

    [[gnu::always_inline]] void commit() const {
        std::atomic_thread_fence(std::memory_order_release);
        ++reinterpret_cast<NodeRecord*>(from_ & to_)->calls;
    }

private:
    [[gnu::always_inline]] static int64_t& at(uintptr_t bank, size_t offset) {
        return *reinterpret_cast<int64_t*>(bank + offset);
    }
    [[gnu::always_inline]] void add(size_t offset, uint64_t amount) const {
        at(to_, offset) = static_cast<int64_t>(amount + static_cast<uint64_t>(at(from_, offset)));
    }

    // The node's address, moved on by a word for bank 1. A node is aligned, so the two differ in one bit.
    uintptr_t from_;
    uintptr_t to_;
};

// A call as the slow path knows it.
struct Finished {
    uint64_t ops;
    const uint64_t* start;  // null: it was not measured
    const uint64_t* stop;
    const uint64_t* spent_before;
    const uint64_t* spent;
    const Cost* costs;
    layout::NodeDetails details;
    uint32_t groups_with_times;  // see Counters
    const uint64_t* baseline;    // if set, the call replaces what was added since, which lies within it
    bool missed;                 // only its time is known
    bool inner;                  // within another call of its region, so no value of its own
};

// Gives the call's corrected value in each column, or kNotCounted.
void add(NodeRecord& node, uint32_t* buckets, const Shape& shape, const Finished& call, int64_t* values);

// What follows is of the node's last call, if that was an ordinary one: it is how the two banks differ.
template <class Word>
[[gnu::always_inline]] inline uint64_t last_growth(const NodeRecord& node, const Word (&banks)[2]) {
    const uint64_t bank = node.calls & 1;
    return static_cast<uint64_t>(banks[bank]) - static_cast<uint64_t>(banks[bank ^ 1]);
}

[[gnu::always_inline]] inline layout::GroupTotal last_times(NodeRecord& node, const Shape& shape,
                                                            uint32_t group) {
    const GroupTotals& times = groups_of(node, shape)[group];
    return {last_growth(node, times.enabled), last_growth(node, times.running)};
}

uint64_t last_counted(NodeRecord& node, const Shape& shape);

// Unless it is `Thorough`, it gives up on a column whose group did not run throughout.
template <bool Thorough>
[[gnu::always_inline]] inline int64_t last_value(NodeRecord& node, const Shape& shape, uint32_t column) {
    if (column != layout::kTimeColumn) {
        const layout::GroupTotal times = last_times(node, shape, shape.group_of[column]);
        if (times.running != times.enabled && !(Thorough && (last_counted(node, shape) >> column & 1) != 0))
            return kNotCounted;
    }
    const ColumnTotals& totals = columns_of(node)[column];
    return static_cast<int64_t>(last_growth(node, totals.raw) - last_growth(node, totals.cost));
}

size_t baseline_words(const Shape& shape);
void save_baseline(NodeRecord& node, const Shape& shape, uint64_t* baseline);

size_t tail_bytes(const Shape& shape);
void initialise(NodeRecord& node, const Shape& shape);
// Drops all its calls, none of which is open.
void clear(NodeRecord& node, uint32_t* buckets, const Shape& shape);
void move_early_values(NodeRecord& node, const Shape& shape, uint32_t* buckets);

layout::NodeDetails& details_of(layout::NodeRecord& node, const Shape& shape);

}  // namespace perfregion::totals
