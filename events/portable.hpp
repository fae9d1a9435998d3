// Vendor-neutral names for events that perf has no generic name for.
#pragma once
#include "events/event.hpp"
#include "events/name_visitor.hpp"

namespace perfregion {

// False for any other name. On a CPU without a mapping the event is named, and has a refusal.
bool encode_portable(std::string_view name, Event& event);

// The same for the vendor's name of a top-down event. False unless this CPU has it.
bool encode_topdown_event(std::string_view name, Event& event);

// For `branches`. Older Arm kernels map it only to an event that Neoverse cores lack.
void prefer_retired_branches(Event& event);

void for_each_portable_name(NameVisitor visit);

}  // namespace perfregion
