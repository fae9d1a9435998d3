// Sets of events for one purpose, with the same name on every CPU.
#pragma once
#include <optional>

#include "common/base/text.hpp"
#include "events/name_visitor.hpp"

namespace perfregion {

// Separated by commas.
using EventList = Text<1024>;

// Each has the set's modifier.
struct SetMembers {
    EventList needed;
    EventList optional;  // only where they get a counter beside the rest
    Problem lack;        // why this CPU has no events for the set's purpose
};

// The set's events on this CPU. Nothing for any other name.
std::optional<SetMembers> expand_set(std::string_view name);

void for_each_set_name(NameVisitor visit);

// Those behind `topdown` on this CPU, but for the generic ones.
void for_each_topdown_name(NameVisitor visit);

}  // namespace perfregion
