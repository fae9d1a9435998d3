// perf's `pmu/term=value,flag,event-name/` syntax, and the events that the kernel names in sysfs.
#pragma once
#include "events/event.hpp"
#include "events/pmu.hpp"

namespace perfregion {

// Spreads the value over the bits that `format` lists, lowest first.
Problem set_field(std::string_view term, std::string_view format, uint64_t value, CounterSpec& counter);

// Sets the type and configs of `counter` from a list of terms. A later term overrides an earlier one.
Problem encode_terms(const Pmu& pmu, std::string_view terms, CounterSpec& counter);

// `name` is `pmu/terms/`, without modifiers. `cpu` stands for every core PMU.
Problem parse_pmu_event(std::string_view name, Event& event);

// `pmu/name/` for a bare name that sysfs lists under a core PMU, or under any PMU. Otherwise empty.
EventName qualified_core_event(std::string_view name);
EventName qualified_other_event(std::string_view name);

}  // namespace perfregion
