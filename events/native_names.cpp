#include "events/native_names.hpp"

#include "common/base/nearest.hpp"
#include "events/generic.hpp"
#include "events/native.hpp"
#include "events/pmu_terms.hpp"
#include "events/portable.hpp"
#include "events/presets.hpp"
#include "events/sets.hpp"

namespace perfregion {
namespace {

Problem unknown_event(std::string_view written, std::string_view name, NativeResult result) {
    if (result == NativeResult::no_planner) {
        return Problem("the event ", in_quotes(written),
                       " cannot be looked up, since perfregion-planner cannot ",
                       "be run in this process; name it by its raw code, as in r00c0");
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

    Problem problem("unknown event ", in_quotes(written));
    if (result == NativeResult::bad_attribute)
        problem.append(" (a unit mask or modifier is wrong or missing)");
    problem.append("; did you mean '", nearest.best(), "'?");
    if (std::ranges::any_of(written, is_space)) problem.append(" Separate events with commas.");
    if (result == NativeResult::no_library) problem.append(" Native names need libpfm.so.4: install libpfm4");
    return problem;
}

}  // namespace

Problem parse_native(std::string_view written, std::string_view name, Event& event) {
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
