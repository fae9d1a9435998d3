// What an event's name stands for, before any PMU has been asked.
#pragma once
#include <linux/perf_event.h>

#include <string_view>

#include "common/base/text.hpp"
#include "common/events/plan.hpp"

namespace perfregion {

using EventName = Text<sizeof layout::EventRecord::name>;

struct Event {
    CounterPlan counter{};  // not yet tied to a core type or a column
    layout::Nature nature = layout::Nature::other;
    bool native = false;  // encoded for one kind of core
    EventName canonical;
};

inline bool is_software(const CounterPlan& counter) {
    return counter.type == PERF_TYPE_SOFTWARE || counter.type == PERF_TYPE_TRACEPOINT;
}

inline bool is_context_switches(const CounterPlan& counter) {
    return counter.type == PERF_TYPE_SOFTWARE && counter.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

// Removes the first name from a list, which is split at commas outside `pmu/.../`. The name is trimmed.
std::string_view take_event_name(std::string_view& list);

// Fills a fresh event from a name with its modifiers. Loads libpfm for a name that is not generic or raw.
Problem parse_event(std::string_view name, Event& event);

}  // namespace perfregion
