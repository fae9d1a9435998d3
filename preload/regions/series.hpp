// With --series, each thread appends its calls to chunks of the recording.
#pragma once
#include <atomic>
#include <cstdint>
#include <span>

#include "preload/storage/store.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {

// All zeros has no room yet.
class Series {
public:
    [[gnu::always_inline]] bool has_room() const { return next_ != end_; }

    // Past the limit the entries go to private memory, so that a call costs what it did before.
    bool extend(uint32_t columns, Store* store, Arena& arena);

    // Returns where the columns' values go.
    [[gnu::always_inline]] int64_t* begin_entry(uint64_t start_ticks, uint64_t ops) {
        next_->start_ticks = start_ticks;
        next_->ops = ops;
        return layout::tail_of<int64_t>(next_);
    }

    [[gnu::always_inline]] void end_entry(uint64_t node_offset, uint64_t counted, uint32_t columns) {
        std::atomic_thread_fence(std::memory_order_release);
        next_->node_and_counted = node_offset * ((1UL << layout::kMaxColumns) / layout::kAlignment) | counted;
        next_ = layout::tail_of<layout::SeriesEntry>(next_, columns * sizeof(int64_t));
    }

    void append(uint64_t node_offset, uint64_t start_ticks, uint64_t ops, std::span<const int64_t> values);

private:
    layout::SeriesEntry* next_;
    layout::SeriesEntry* end_;
    size_t chunk_bytes_;
    void* discarded_;
};

}  // namespace perfregion
