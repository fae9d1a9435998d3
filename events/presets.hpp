// PAPI's preset names, as other names for our events.
#pragma once
#include <string_view>

#include "events/event.hpp"
#include "events/name_visitor.hpp"

namespace perfregion {

// Our name for a preset; empty if it has none, or is no preset.
std::string_view event_of_preset(std::string_view name);

// For a preset that has none: fills in the refusal. False if it is no preset.
bool refuse_preset(std::string_view name, Event& event);

// Those that have one.
void for_each_preset_name(NameVisitor visit);

}  // namespace perfregion
