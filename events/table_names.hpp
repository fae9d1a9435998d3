// The names of PERFREGION_EVENT_TABLES, alone or between a PMU's slashes.
#pragma once
#include <optional>

#include "events/event.hpp"

namespace perfregion {

// In any case, and with dots or colons.
bool is_table_name(std::string_view name);

// Both give nothing if the name is not the tables' business, and otherwise a problem, which may be empty.

// `name` is `written` without spaces and modifiers for the mode.
std::optional<Problem> parse_table_name(std::string_view written, std::string_view name, Event& event);

// For `pmu/terms/` with a name of the tables among the terms. The other terms override its fields.
std::optional<Problem> parse_table_terms(std::string_view pmu, std::string_view terms, Event& event);

}  // namespace perfregion
