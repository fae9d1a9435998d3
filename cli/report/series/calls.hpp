// Goes through the calls of some series, in the order in which they began.
#pragma once
#include <optional>
#include <span>
#include <vector>

#include "cli/profile/series.hpp"

namespace perfregion {

class CallsInOrder {
public:
    // The series must outlive it.
    explicit CallsInOrder(std::span<const ThreadSeries> series);

    // Steps to the next call, which the rest then describe. False at the end.
    bool next();

    size_t which() const { return current_; }
    uint64_t start_ns() const { return heads_[current_].start_ns(); }
    uint64_t end_order() const { return heads_[current_].call.end_order; }
    uint64_t ops() const { return heads_[current_].call.ops; }
    // Absent unless the event was counted throughout the call.
    std::optional<uint64_t> value(size_t event) const {
        const Head& head = heads_[current_];
        const uint32_t column = event < head.columns.size() ? head.columns[event] : layout::kNoColumn;
        if (column == layout::kNoColumn || (head.call.counted >> column & 1) == 0) return std::nullopt;
        const uint64_t value = head.call.values[column];
        return column == layout::kTimeColumn ? head.nanoseconds(value) : value;
    }

private:
    struct Head {
        recorded::CallLog::Cursor cursor;
        const SeriesSource* source;
        std::vector<uint32_t> columns;  // of each event
        recorded::Call call;

        uint64_t nanoseconds(uint64_t ticks) const;
        uint64_t start_ns() const;
    };
    struct Waiting {
        uint64_t start_ns;
        uint64_t end_order;
        size_t which;
    };

    static bool is_later(const Waiting& a, const Waiting& b);
    Waiting place_of(size_t which) const;

    std::vector<Head> heads_;
    std::vector<Waiting> waiting_;  // a heap of the series that have a call, but for the current one
    size_t current_ = SIZE_MAX;
};

}  // namespace perfregion
