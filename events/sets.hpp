// Sets of events for one purpose, with the same name on every CPU.
#pragma once
#include <optional>

#include "common/base/text.hpp"
#include "events/name_visitor.hpp"

namespace perfregion {

using EventList = Text<256>;

// The set's events on this CPU, separated by commas, each with the set's modifier. Nothing for any other
// name.
std::optional<EventList> expand_set(std::string_view name);

void for_each_set_name(NameVisitor visit);

}  // namespace perfregion
