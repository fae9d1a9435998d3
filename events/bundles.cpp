#include "events/bundles.hpp"

#include "events/designs.hpp"
#include "events/ratios.hpp"
#include "events/spelling.hpp"

namespace perfregion {

Bundles::Bundles(const CounterPlan& plan, std::span<const WantedCounter> wanted, EventSet events) {
    // The user's come first.
    for (const WantedCounter& first : wanted) {
        EventSet together = 0;
        for (uint32_t event = 0; event < wanted.size(); ++event) {
            if (first.braces != 0 && wanted[event].braces == first.braces) together |= 1U << event;
        }
        add(together & events & ~taken_);
    }

    const auto whose_stem = [&](const auto& holds) {
        EventSet found = 0;
        for (uint32_t event = 0; event < plan.event_count; ++event) {
            if (holds(stem_of(plan.events[event].canonical))) found |= 1U << event;
        }
        return found & events & ~taken_;
    };
    const auto named = [&](std::string_view name) {
        return whose_stem([&](std::string_view stem) { return stem == name; });
    };
    const auto add_pair = [&](std::string_view first, std::string_view second) {
        if (named(first) != 0 && named(second) != 0) add(named(first) | named(second));
    };

    EventSet topdown = 0;
    for_each_core([&](const Core& core) {
        if (core.design == nullptr) return;
        EventSet own = 0;
        bool has_all = true;
        for_each_topdown_event(core.design->topdown, [&](const TopDownEvent& event) {
            own |= named(event.name);
            has_all = has_all && named(event.name) != 0;
        });
        if (has_all) topdown |= own;
    });
    add(topdown);
    add(whose_stem([](std::string_view stem) { return stem.starts_with("fp-"); }));
    const Vendors vendor = vendor_of(cpu_id().view());
    for (const MissRatio& ratio : kMissRatios) {
        if ((ratio.vendors & vendor) != 0) add_pair(ratio.misses, ratio.accesses);
    }
    add_pair("instructions", "cycles");
}

void Bundles::add(EventSet bundle) {
    if (bundle == 0) return;
    bundles_[size_++] = bundle;
    taken_ |= bundle;
}

EventSet Bundles::around(uint32_t event) const {
    for (const EventSet bundle : bundles_) {
        if ((bundle >> event & 1) != 0) return bundle;
    }
    return 1U << event;
}

}  // namespace perfregion
