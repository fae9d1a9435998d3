#include "cli/run/repeat/passes.hpp"

#include <bit>
#include <memory>

#include "cli/run/launch.hpp"
#include "events/plan.hpp"
#include "events/spelling.hpp"

namespace perfregion {

// The turns that multiplexing would take are the passes. Events that need no counter go with the first.
Foreseen foresee(const FlagValues& flags) {
    Settings settings = adopt_settings(flags);
    if (settings.mode == Mode::rdpmc) settings.mode = Mode::automatic;  // it has to work only in each pass
    settings.takes_passes = true;
    const auto plan = std::make_unique<CounterPlan>();
    make_plans(settings, *plan, *std::make_unique<SamplingPlan>());

    Foreseen foreseen;
    ReportedEvent& time = foreseen.events.emplace_back();
    time.name = time.canonical = "time";
    time.available = settings.mode != Mode::simulate;
    if (plan->turns > 1) foreseen.passes.resize(plan->turns);
    for (const layout::EventRecord& record : std::span(plan->events, plan->event_count)) {
        ReportedEvent& event = foreseen.events.emplace_back();
        event.name = record.name;
        event.canonical = record.canonical;
        event.available = record.availability == layout::Availability::counted;
        event.cores = recorded::core_ids_in(record.cores);
        if (foreseen.passes.empty()) continue;
        const GroupPlan* group =
            record.groups != 0 ? &plan->groups[std::countr_zero(record.groups)] : nullptr;
        std::string& list =
            foreseen.passes[group != nullptr && group->source == Source::hardware ? group->turn : 0];
        list.append(list.empty() ? "" : ",").append(spelling_of(record).view());
    }
    return foreseen;
}

}  // namespace perfregion
