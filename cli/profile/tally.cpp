#include "cli/profile/tally.hpp"

#include "cli/profile/coverage.hpp"
#include "cli/profile/saturating.hpp"

namespace perfregion {

void ThreadTally::add(size_t thread, int64_t nanoseconds) {
    if (thread != latest_thread_) {
        *this = {threads_ + 1, elapsed()};
        latest_thread_ = thread;
    }
    add_to(latest_, nanoseconds);
}

RunReading sum_of(std::span<const RunReading> runs) {
    RunReading sum;
    uint64_t value = 0;
    for (const RunReading& run : runs) {
        add_to(sum.calls, run.calls);
        add_to(sum.outer_calls, run.outer_calls);
        add_to(sum.ops, run.ops);
        add_to(value, run.value.value_or(0));
    }
    sum.value = value;
    return sum;
}

EventTally& event_in(Tally& tally, size_t event) {
    if (event >= tally.events.size()) tally.events.resize(event + 1);
    return tally.events[event];
}

void add(Gaps& sum, Gaps more) {
    for (const auto gap :
         {&Gaps::scaled, &Gaps::unscheduled, &Gaps::core_type, &Gaps::dead, &Gaps::uncorrected})
        sum.*gap = sum.*gap || more.*gap;
}

void add(EventTally& sum, const EventTally& more) {
    add_to(sum.calls, more.calls);
    sum.covered += more.covered;
    sum.scaled_up += more.scaled_up;
    add_to(sum.raw, more.raw);
    add_to(sum.net, more.net);
    sum.uncertainty += more.uncertainty;
    sum.min = std::min(sum.min, more.min);
    sum.max = std::max(sum.max, more.max);
    sum.distribution.add(more.distribution);
    add_to(sum.children, more.children);
    sum.children_known = sum.children_known && more.children_known;
    sum.values_lost = sum.values_lost || more.values_lost;
    add(sum.gaps, more.gaps);
}

void add_calls(CallCounts& sum, const CallCounts& more) {
    if (more.outer_calls != 0 && (sum.outer_calls == 0 || !more.off_cpu)) {
        sum.off_cpu = more.off_cpu;
    } else if (sum.off_cpu && more.off_cpu) {
        add_to(sum.off_cpu->calls, more.off_cpu->calls);
        add_to(sum.off_cpu->nanoseconds, more.off_cpu->nanoseconds);
    }
    for (const auto field : kCallSums) add_to(sum.*field, more.*field);
}

void add(Tally& sum, const Tally& more, size_t thread) {
    sum.children_stick_out = sum.children_stick_out || more.children_stick_out;
    if (!more.entered()) return;
    add_calls(sum, more);
    sum.by_thread.add(thread, more.events.empty() ? 0 : more.events[kTimeEvent].net);
    sum.events.resize(std::max(sum.events.size(), more.events.size()));
    for (size_t event = 0; event < more.events.size(); ++event) add(sum.events[event], more.events[event]);
}

void add_child(Tally& parent, const Tally& child) {
    if (child.outer_calls == 0 && child.skipped_calls == 0) return;
    parent.has_children = true;
    for (size_t event = 0; event < child.events.size(); ++event) {
        EventTally& sums = event_in(parent, event);
        add_to(sums.children, std::max<int64_t>(child.events[event].net, 0));
        if (child.skipped_calls != 0 || !is_complete(coverage_of(child, event).status))
            sums.children_known = false;
    }
}

Tally as_recursive(const Tally& tally) {
    Tally inner;
    static_cast<CallCounts&>(inner) = tally;
    inner.outer_calls = inner.nested_calls = 0;
    inner.off_cpu.reset();
    inner.children_stick_out = tally.children_stick_out;
    for (const EventTally& event : tally.events)
        inner.events.emplace_back().children = -std::max<int64_t>(event.net, 0);
    return inner;
}

}  // namespace perfregion
