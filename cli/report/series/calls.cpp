#include "cli/report/series/calls.hpp"

#include <algorithm>

#include "cli/profile/saturating.hpp"
#include "cli/profile/scaling.hpp"

namespace perfregion {

uint64_t CallsInOrder::Head::nanoseconds(uint64_t ticks) const {
    return at_least_zero(converted(saturated(ticks), source->rate));
}

uint64_t CallsInOrder::Head::start_ns() const {
    uint64_t start = source->start_ns;
    add_to(start, nanoseconds(call.start_ticks - std::min(call.start_ticks, source->start_ticks)));
    return start;
}

// Of two calls that begin together, the one around the other comes first.
bool CallsInOrder::is_later(const Waiting& a, const Waiting& b) {
    return a.start_ns != b.start_ns ? a.start_ns > b.start_ns : a.end_order < b.end_order;
}

CallsInOrder::Waiting CallsInOrder::place_of(size_t which) const {
    return {heads_[which].start_ns(), heads_[which].call.end_order, which};
}

CallsInOrder::CallsInOrder(std::span<const ThreadSeries> series) {
    heads_.reserve(series.size());
    for (const ThreadSeries& one : series) {
        heads_.push_back({recorded::CallLog::Cursor(*one.calls), one.source.get(), {}, {}});
        Head& head = heads_.back();
        for (const EventSource& source : one.source->events) {
            if (source.event >= head.columns.size()) head.columns.resize(source.event + 1, layout::kNoColumn);
            if (!source.is_dead) head.columns[source.event] = source.column;
        }
        if (head.cursor.next(head.call)) waiting_.push_back(place_of(heads_.size() - 1));
    }
    std::ranges::make_heap(waiting_, is_later);
}

bool CallsInOrder::next() {
    if (current_ != SIZE_MAX && heads_[current_].cursor.next(heads_[current_].call)) {
        if (waiting_.empty()) return true;
        const Waiting place = place_of(current_);
        if (!is_later(place, waiting_.front())) return true;
        waiting_.push_back(place);
        std::ranges::push_heap(waiting_, is_later);
    }
    if (waiting_.empty()) return false;
    std::ranges::pop_heap(waiting_, is_later);
    current_ = waiting_.back().which;
    waiting_.pop_back();
    return true;
}

}  // namespace perfregion
