// Tries a hardware counter on real work, since one that opens need not count.
#pragma once
#include "events/plan.hpp"

namespace perfregion {

// In the order of how much they say about an event that has a counter on each of several core types.
enum class Response {
    untried,  // it did not have the hardware throughout
    zero,     // which may be true of that work
    dead,     // zero, though the work is sure to cause the event
    counts,
};

Response exercise(const CounterSpec& counter, layout::Nature nature);

}  // namespace perfregion
