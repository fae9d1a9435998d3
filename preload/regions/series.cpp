#include "preload/regions/series.hpp"

#include <algorithm>

#include "preload/regions/totals.hpp"

namespace perfregion {
namespace {

// Chunks grow, so that a short-lived thread takes little, and faulting one in is a short pause.
constexpr size_t kFirstChunk = size_t{4} << 10;
constexpr size_t kLargestChunk = size_t{256} << 10;
constexpr size_t kDiscardedBytes = size_t{16} << 10;

}  // namespace

bool Series::extend(uint32_t columns, Store* store, Arena& arena) {
    chunk_bytes_ = std::clamp(2 * chunk_bytes_, kFirstChunk, kLargestChunk);
    size_t bytes = chunk_bytes_ - sizeof(layout::SeriesRecord);
    layout::SeriesRecord* chunk = store != nullptr && store->may_add_to_series(chunk_bytes_)
                                      ? store->allocate<layout::SeriesRecord>(bytes).record
                                      : nullptr;
    if (chunk != nullptr) {
        publish(*chunk, layout::Kind::series);
        next_ = layout::tail_of<layout::SeriesEntry>(chunk);
    } else {
        if (store != nullptr) store->header()->series_full = 1;
        if (discarded_ == nullptr) discarded_ = arena.allocate(kDiscardedBytes);
        next_ = static_cast<layout::SeriesEntry*>(discarded_);
        bytes = discarded_ != nullptr ? kDiscardedBytes : 0;
    }
    const size_t entry_bytes = sizeof *next_ + columns * sizeof(int64_t);
    end_ = reinterpret_cast<layout::SeriesEntry*>(reinterpret_cast<uintptr_t>(next_) +
                                                  bytes / entry_bytes * entry_bytes);
    return has_room();
}

void Series::append(uint64_t node_offset, uint64_t start_ticks, uint64_t ops,
                    std::span<const int64_t> values) {
    int64_t* kept = begin_entry(start_ticks, ops);
    uint64_t counted = 0;
    for (size_t c = 0; c < values.size(); ++c) {
        kept[c] = values[c];
        if (values[c] != totals::kNotCounted) counted |= 1UL << c;
    }
    end_entry(node_offset, counted, static_cast<uint32_t>(values.size()));
}

}  // namespace perfregion
