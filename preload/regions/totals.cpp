#include "preload/regions/totals.hpp"

#include <algorithm>

namespace perfregion::totals {
namespace {

constexpr size_t kWordsForColumn = 2;
constexpr size_t kWordsForGroup = 2;

size_t totals_bytes(const Shape& shape) {
    return shape.columns * sizeof(ColumnTotals) + shape.groups * sizeof(GroupTotals);
}

int64_t* early_value(NodeRecord& node, const Shape& shape, uint64_t number) {
    return layout::tail_of<int64_t>(&node, totals_bytes(shape)) + number * shape.columns;
}

// Where a baseline has the time off the CPU.
size_t off_cpu_word(const Shape& shape) {
    return shape.columns * kWordsForColumn + shape.groups * kWordsForGroup;
}

void count_in(uint32_t* buckets, uint32_t column, int64_t value) {
    if (value != kNotCounted) ++buckets[size_t{column} * histogram::kBuckets + histogram::bucket_of(value)];
}

void add_columns(NodeRecord& node, uint32_t* buckets, const Shape& shape, const Finished& call,
                 const Update& update, int64_t* values) {
    const uint64_t bank = node.calls & 1;
    auto* raw = reinterpret_cast<uint64_t*>(values);  // each is replaced once it is used
    if (call.start != nullptr) shape.growth(call.start, call.stop, raw);
    const uint32_t measured = call.start == nullptr ? 0 : call.missed ? 1 : shape.columns;
    const uint64_t counted =
        measured != 0 ? shape.counted(call.start, call.stop) & ~call.details.uncorrected_columns : 0;
    const bool has_team_reads = shape.plan->all_threads && !call.missed;
    const bool has_own_value = measured != 0 && !call.inner;
    int64_t* early = has_own_value && buckets == nullptr && node.early_values < layout::kEarlyValues
                         ? early_value(node, shape, node.early_values)
                         : nullptr;

    for (uint32_t c = 0; c < shape.columns; ++c) {
        const ColumnTotals& totals = columns_of(node)[c];
        int64_t value = kNotCounted;
        if (c < measured) {
            uint64_t cost = call.spent[c] - call.spent_before[c] + call.costs[c].overhead;
            if (has_team_reads) cost += shape.cost_of_team_reads(call.start, call.stop, c);
            if (has_own_value) value = static_cast<int64_t>(raw[c] - cost);
            if (call.baseline != nullptr) {
                raw[c] -= totals.raw[bank] - call.baseline[c * kWordsForColumn];
                cost -= static_cast<uint64_t>(totals.cost[bank]) - call.baseline[c * kWordsForColumn + 1];
            }
            update.add_sums(c, raw[c], cost);
        } else {
            update.add_sums(c, 0, 0);
        }
        update.add_extremes(c, value != kNotCounted ? value : INT64_MAX, value);
        if (buckets != nullptr) count_in(buckets, c, value);
        if (early != nullptr) early[c] = value;
        values[c] = (counted >> c & 1) != 0 ? value : kNotCounted;
    }
    std::atomic_thread_fence(std::memory_order_release);
    if (early != nullptr) ++node.early_values;
}

// For a group whose times the fast path leaves alone. Its banks must stay equal.
void add_wait(GroupTotals& totals, layout::GroupTotal times, const Finished& call) {
    if (times.running == times.enabled || call.inner) return;
    for (const uint32_t bank : {0, 1}) {
        totals.enabled[bank] += times.enabled;
        totals.running[bank] += times.running;
        ++totals.timed_calls[bank];
    }
}

void add_details(NodeRecord& node, const Shape& shape, const Finished& call) {
    layout::NodeDetails& details = details_of(node, shape);
    if (call.start != nullptr && call.baseline != nullptr) {
        details.off_cpu_calls = call.baseline[off_cpu_word(shape)];
        details.off_cpu_nanoseconds = call.baseline[off_cpu_word(shape) + 1];
    }
    details.off_cpu_calls += call.details.off_cpu_calls;
    details.off_cpu_nanoseconds += call.details.off_cpu_nanoseconds;
    details.off_cpu_unknown_calls += call.details.off_cpu_unknown_calls;
    details.uncorrected_calls += call.details.uncorrected_calls;
    details.overlapped_calls += call.details.overlapped_calls;
    details.uncorrected_columns |= call.details.uncorrected_columns;
}

void add_groups(NodeRecord& node, const Shape& shape, const Finished& call, const Update& update) {
    const uint64_t bank = node.calls & 1;
    const bool measured = call.start != nullptr && !call.missed;
    for (uint32_t g = 0; g < shape.groups; ++g) {
        const GroupTotals& totals = groups_of(node, shape)[g];
        layout::GroupTotal times = measured ? shape.times(call.start, call.stop, g) : layout::GroupTotal{};
        if (g >= call.groups_with_times) {
            add_wait(groups_of(node, shape)[g], times, call);
            continue;
        }
        if (measured && call.baseline != nullptr) {
            const uint64_t* before = call.baseline + shape.columns * kWordsForColumn + g * kWordsForGroup;
            times.enabled -= totals.enabled[bank] - before[0];
            times.running -= totals.running[bank] - before[1];
        }
        // An unmeasured call lies within a measured one, and so shares its times.
        update.add_times(shape, g, times,
                         (call.start != nullptr ? times.enabled : totals.enabled[bank]) != 0);
    }
}

}  // namespace

layout::NodeDetails& details_of(NodeRecord& node, const Shape& shape) {
    return *reinterpret_cast<layout::NodeDetails*>(early_value(node, shape, layout::kEarlyValues));
}

void add(NodeRecord& node, uint32_t* buckets, const Shape& shape, const Finished& call, int64_t* values) {
    const Update update(node, call.ops);
    add_columns(node, buckets, shape, call, update, values);
    add_groups(node, shape, call, update);
    add_details(node, shape, call);
    update.commit();
    if (call.missed && !call.inner) ++node.missed_calls;
    if (call.inner) ++node.inner_calls;
}

uint64_t last_counted(NodeRecord& node, const Shape& shape) {
    return shape.counted([&](uint32_t group) { return last_times(node, shape, group); });
}

size_t baseline_words(const Shape& shape) { return off_cpu_word(shape) + 2; }

void save_baseline(NodeRecord& node, const Shape& shape, uint64_t* baseline) {
    const uint64_t bank = node.calls & 1;
    for (uint32_t c = 0; c < shape.columns; ++c) {
        *baseline++ = columns_of(node)[c].raw[bank];
        *baseline++ = static_cast<uint64_t>(columns_of(node)[c].cost[bank]);
    }
    for (uint32_t g = 0; g < shape.groups; ++g) {
        *baseline++ = groups_of(node, shape)[g].enabled[bank];
        *baseline++ = groups_of(node, shape)[g].running[bank];
    }
    *baseline++ = details_of(node, shape).off_cpu_calls;
    *baseline = details_of(node, shape).off_cpu_nanoseconds;
}

size_t tail_bytes(const Shape& shape) {
    return totals_bytes(shape) + size_t{layout::kEarlyValues} * shape.columns * sizeof(int64_t) +
           sizeof(layout::NodeDetails);
}

void initialise(NodeRecord& node, const Shape& shape) {
    for (uint32_t c = 0; c < shape.columns; ++c) {
        columns_of(node)[c].min[0] = INT64_MAX;
        columns_of(node)[c].max[0] = INT64_MIN;
    }
}

void clear(NodeRecord& node, uint32_t* buckets, const Shape& shape) {
    // No calls means bank 0, so that one must be idle while it is cleared.
    if ((node.calls & 1) == 0) {
        Finished nothing{};
        nothing.groups_with_times = shape.groups;
        int64_t unused[layout::kMaxColumns];
        add(node, buckets, shape, nothing, unused);
    }
    node.ops[0] = node.begun = 0;
    auto* banks = reinterpret_cast<uint64_t*>(columns_of(node));
    for (size_t word = 0; word < totals_bytes(shape) / sizeof *banks; word += 2) banks[word] = 0;
    initialise(node, shape);
    std::atomic_thread_fence(std::memory_order_release);
    node.calls = 0;
    // The fast path may not keep the groups' times, and then expects both banks to be equal.
    std::fill_n(groups_of(node, shape), shape.groups, GroupTotals{});
    details_of(node, shape) = {};
    node.early_values = node.missed_calls = node.inner_calls = node.skipped_calls = 0;
    if (buckets != nullptr) std::fill_n(buckets, size_t{shape.columns} * histogram::kBuckets, 0);
}

void move_early_values(NodeRecord& node, const Shape& shape, uint32_t* buckets) {
    for (uint64_t number = 0; number < node.early_values; ++number) {
        for (uint32_t c = 0; c < shape.columns; ++c)
            count_in(buckets, c, early_value(node, shape, number)[c]);
    }
}

}  // namespace perfregion::totals
