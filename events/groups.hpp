// Adding to a plan, in a way that keeps its columns in the order of its counters.
#pragma once
#include "events/plan.hpp"

namespace perfregion {

inline GroupPlan& add_group(CounterPlan& plan, Source source) {
    GroupPlan& group = plan.groups[plan.group_count++];
    group.source = source;
    return group;
}

inline void add_to_last_group(CounterPlan& plan, uint32_t event, CounterSpec counter) {
    layout::EventRecord& record = plan.events[event];
    if (record.column == layout::kNoColumn) record.column = plan.columns++;
    record.groups |= 1U << (plan.group_count - 1);
    counter.column = record.column;
    GroupPlan& group = plan.groups[plan.group_count - 1];
    group.counters[group.size++] = counter;
}

}  // namespace perfregion
