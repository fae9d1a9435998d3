#include "cli/recording/node_reader.hpp"

#include <algorithm>
#include <cstring>

#include "cli/recording/live_memory.hpp"
#include "common/recording/histogram.hpp"

namespace perfregion {
namespace {

constexpr int kAttempts = 10000;
constexpr unsigned kBucketsAtOnce = 16;
static_assert(histogram::kBuckets % kBucketsAtOnce == 0);

size_t totals_size(size_t columns, size_t groups) {
    return columns * sizeof(layout::ColumnTotals) + groups * sizeof(layout::GroupTotals);
}

void copy_bank(const layout::NodeRecord& record, uint64_t bank, recorded::Node& node) {
    const auto* column = layout::tail_of<const layout::ColumnTotals>(&record);
    for (recorded::Column& copy : node.columns) {
        copy = {load(column->raw[bank]), load(column->cost[bank]), load(column->min[bank]),
                load(column->max[bank])};
        ++column;
    }
    const auto* group =
        layout::tail_of<const layout::GroupTotals>(&record, totals_size(node.columns.size(), 0));
    for (recorded::GroupTimes& copy : node.groups) {
        copy = {load(group->enabled[bank]), load(group->running[bank]), load(group->timed_calls[bank])};
        ++group;
    }
    node.ops = load(record.ops[bank]);
    node.inner_calls = std::min(load(record.inner_calls), node.calls);
    node.missed_calls = load(record.missed_calls);
    node.unfinished = std::max(load(record.begun), node.calls) - node.calls;
}

}  // namespace

size_t least_node_size(const layout::ProcessHeader& header) {
    return sizeof(layout::NodeRecord) + totals_size(header.columns, header.groups);
}

bool read_totals(const layout::NodeRecord& record, const layout::ProcessHeader& header,
                 recorded::Node& node) {
    node.columns.resize(header.columns);
    node.groups.resize(header.groups);
    node.stray_ends = load(record.stray_ends);
    node.skipped_calls = load(record.skipped_calls);
    node.crossed = load(record.crossed);
    node.outlived = load(record.outlived);
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        node.calls = load(record.calls);
        copy_bank(record, node.calls & 1, node);
        if (load(record.calls) == node.calls) return true;
    }
    return false;
}

void read_early_values(const layout::NodeRecord& record, size_t size, recorded::Node& node) {
    const size_t columns = node.columns.size();
    const size_t skip = totals_size(columns, node.groups.size());
    if (size < sizeof record + skip + layout::kEarlyValues * columns * sizeof(int64_t)) return;
    const auto* call_values = layout::tail_of<const int64_t>(&record, skip);
    const uint64_t count =
        std::min({load(record.early_values), uint64_t{layout::kEarlyValues}, node.calls - node.inner_calls});
    node.call_values.reserve(count * columns);
    for (uint32_t column = 0; column < columns; ++column) {
        for (uint64_t call = 0; call < count; ++call) {
            const int64_t value = load(call_values[call * columns + column]);
            if (value != INT64_MIN)
                node.call_values.push_back({value < 0 ? 0 : static_cast<uint64_t>(value), 1, column});
        }
    }
}

void read_histogram(const layout::HistogramRecord& record, recorded::Node& node) {
    node.has_histogram = true;
    const auto* buckets = layout::tail_of<const uint32_t>(&record);
    for (uint32_t column = 0; column < node.columns.size(); ++column) {
        for (unsigned line = 0; line < histogram::kBuckets;
             line += kBucketsAtOnce, buckets += kBucketsAtOnce) {
            // Nearly all are empty. A call that a live process adds just now may be missed either way.
            constexpr uint32_t kEmpty[kBucketsAtOnce]{};
            if (std::memcmp(buckets, kEmpty, sizeof kEmpty) == 0) continue;
            for (unsigned i = 0; i < kBucketsAtOnce; ++i) {
                const uint32_t calls = load(buckets[i]);
                if (calls == 0) continue;
                const histogram::Range range = histogram::range_of(line + i);
                node.call_values.push_back({range.low + (range.high - range.low + 1) / 2, calls, column});
            }
        }
    }
}

}  // namespace perfregion
