// From an entry's terms to the counter that the kernel is asked for.
#pragma once
#include "events/event.hpp"
#include "events/tables/cores.hpp"
#include "events/tables/entry.hpp"

namespace perfregion::tables {

// Says why not, unless every bit has its place.
Problem encode(const Entry& entry, const Core& core, CounterSpec& counter);

}  // namespace perfregion::tables
