#include "events/native_names.hpp"

#include "common/base/nearest.hpp"
#include "common/settings/settings.hpp"
#include "events/generic.hpp"
#include "events/native.hpp"
#include "events/pmu_terms.hpp"
#include "events/portable.hpp"
#include "events/presets.hpp"
#include "events/sets.hpp"
#include "events/table_names.hpp"

namespace perfregion {
namespace {

Problem unknown_event(std::string_view written, std::string_view name, NativeResult result) {
    if (result == NativeResult::no_planner) {
        return Problem("the event ", in_quotes(written), " cannot be looked up: ", kNoPlanner);
    }
    if (const std::string_view stem = first_chars(name, name.find(':')); is_table_name(stem)) {
        return Problem("unknown modifier in ", in_quotes(written),
                       "; use :u, :k or :uk, or set fields as in cpu/", stem, ",cmask=1/");
    }
    if (const size_t at = name.find("::"); at != std::string_view::npos) name = after_chars(name, at + 2);
    EventName dotted;
    for (const char c : name) dotted.append(c == ':' ? '.' : c);
    NearestName nearest(dotted.view());
    std::string_view attributes = dotted.view();
    const auto offer = [&](std::string_view known, std::string_view = {}) { nearest.offer(known); };
    if (result == NativeResult::bad_attribute) for_each_native_name(take_field(attributes, '.'), offer);
    if (nearest.best().empty()) {
        for_each_generic_name(offer, true);
        offer("time");
        for_each_portable_name(offer);
        for_each_preset_name(offer);
        for_each_set_name(offer);
        for_each_core_pmu([&](const Pmu& pmu) { pmu.for_each_event(offer); });
        for_each_native_name({}, offer);
    }
    for_each_table_name(offer);

    Problem problem("unknown event ", in_quotes(written));
    if (result == NativeResult::bad_attribute)
        problem.append(" (a unit mask or modifier is wrong or missing)");
    problem.append("; did you mean '", nearest.best(), "'?");
    if (std::ranges::any_of(written, is_space)) problem.append(" Separate events with commas.");
    if (result == NativeResult::no_library && environment_value(variable::kEventTables).empty())
        problem.append(" Native names need libpfm.so.4: install libpfm4, or set ", variable::kEventTables);
    return problem;
}

}  // namespace

Problem parse_native(std::string_view written, std::string_view name, Event& event) {
    if (const auto problem = parse_table_name(written, name, event)) return *problem;
    const NativeResult result = encode_native(EventName(name).c_str(), event);
    if (result != NativeResult::encoded) {
        const EventName other = qualified_other_event(name);
        return other.empty() ? unknown_event(written, name, result) : parse_pmu_event(other.view(), event);
    }
    const uint32_t type = event.counter.type;
    // libpfm has its own names for the generic events.
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_SOFTWARE) {
        if (const EventName generic = generic_name_of(event.counter); !generic.empty())
            event.canonical = generic;
    } else {
        event.native = true;
    }
    return {};
}

}  // namespace perfregion
