// Events that are divided by one another are counted at the same moments, or their ratio is noise.
#pragma once
#include <span>

#include "events/event.hpp"

namespace perfregion {

// A bit for each of the plan's events.
using EventSet = uint32_t;
static_assert(layout::kMaxEvents <= 32);

// No event is in two.
class Bundles {
public:
    Bundles() = default;
    // Among these of the plan's events.
    Bundles(const CounterPlan& plan, std::span<const WantedCounter> wanted, EventSet events);

    std::span<EventSet> all() { return {bundles_, size_}; }
    // The event itself, if it is in none.
    EventSet around(uint32_t event) const;

private:
    void add(EventSet bundle);

    EventSet bundles_[layout::kMaxEvents]{};
    uint32_t size_ = 0;
    EventSet taken_ = 0;
};

}  // namespace perfregion
