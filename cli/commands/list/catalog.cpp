#include "cli/commands/list/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "events/core_types.hpp"
#include "events/generic.hpp"
#include "events/meanings.hpp"
#include "events/native.hpp"
#include "events/pmu.hpp"
#include "events/portable.hpp"
#include "events/presets.hpp"
#include "events/refusals.hpp"
#include "events/sets.hpp"
#include "events/trial.hpp"

namespace perfregion {
namespace {

void append_item(std::string& list, std::string_view item) {
    if (!list.empty()) list += ", ";
    list += item;
}

std::string code_of(const CounterSpec& counter) {
    std::string code = fmt::format("{}:{:#x}", counter.type, counter.config);
    if (counter.config1 != 0) code += fmt::format(" config1={:#x}", counter.config1);
    if (counter.config2 != 0) code += fmt::format(" config2={:#x}", counter.config2);
    return code;
}

// An event that gets no counter just now still works: that is a matter of the moment.
Countability try_event(std::string_view name) {
    Event event;
    if (const Problem problem = parse_event(name, event); !problem.empty())
        return {false, problem.c_str(), {}};
    layout::EventRecord record{};
    if (!event.refusal.empty()) {
        refuse_named(record, event);
        return {false, record.reason, {}};
    }
    static const CoreTypes cores;
    const bool software = is_software(event.counter);
    const uint32_t wanted = software ? 1 : cores.size();
    Countability result;
    uint32_t opened = 0;
    refuse_out_of_reach(record);
    for (uint32_t core = 0; core < wanted; ++core) {
        const auto counter = software ? event.counter : cores.counter_on(core, event);
        if (!counter) continue;
        append_item(result.codes, code_of(*counter));
        const int error = error_of_opening(*counter);
        if (error == 0 || falls_back_to_rusage(*counter, error)) {
            ++opened;
            if (!software)
                result.response = std::max(result.response, exercise(*counter, nature_of(event.counter)));
        } else {
            refuse_unopened(record, *counter, error);
        }
    }
    result.works = opened != 0;
    if (opened < wanted) result.remark = result.works ? "not on every type of core" : record.reason;
    if (result.response == Response::dead) {
        result.works = false;
        result.remark = fmt::format("the event {}", kWhyDead);
    }
    return result;
}

Countability try_set(const SetMembers& members) {
    Countability set;
    set.remark = members.lack.view();
    std::string missing;
    for (std::string_view rest = members.needed.view(); !rest.empty();) {
        const std::string_view name = take_event_name(rest);
        const Countability member = try_event(name);
        append_item(member.works ? set.members : missing, name);
        if (!member.codes.empty()) append_item(set.codes, fmt::format("{}={}", name, member.codes));
        if (name == "instructions" || name == "cycles") continue;
        set.works |= member.works;
        if (set.remark.empty()) set.remark = member.remark;
    }
    if (set.works) set.remark = missing.empty() ? "" : "without " + missing;
    return set;
}

}  // namespace

std::vector<CatalogEntry> event_catalog() {
    std::vector<CatalogEntry> entries;
    std::set<std::string> seen;
    const auto into = [&](const char* section) {
        return [&, section](std::string_view name, std::string_view description) {
            if (seen.emplace(name).second)
                entries.push_back({section, std::string(name), std::string(description)});
        };
    };
    for_each_set_name(into(kSetsSection));
    into("Generic events")("time", "Wall time in nanoseconds; always counted");
    const Vendors vendor = vendor_of(cpu_id().view());
    const auto add_generic = [&](std::string_view name, std::string_view description) {
        const std::string_view here = meaning_on(vendor, name);
        into("Generic events")(name, here.empty() ? description : here);
    };
    for_each_generic_name(add_generic, false);
    for_each_portable_name(into("Portable events"));
    for_each_topdown_name(into("Top-down events"));
    for_each_preset_name(into("PAPI presets"));
    const auto from_kernel = static_cast<std::ptrdiff_t>(entries.size());
    for_each_pmu([&](const Pmu& pmu) {
        pmu.for_each_event([&](std::string_view name) {
            into("Kernel events")(fmt::format("{}/{}/", pmu.name(), name), pmu.event(name).view());
        });
    });
    std::ranges::sort(entries.begin() + from_kernel, entries.end(), {}, &CatalogEntry::name);
    for_each_table_name(into("Native events, from PERFREGION_EVENT_TABLES"));
    for_each_native_name({}, into("Native events, from libpfm4"));
    return entries;
}

Countability countability_of(const std::string& name) {
    if (name == "time") return {true, {}, {}};
    const auto members = expand_set(name);
    return members ? try_set(*members) : try_event(name);
}

}  // namespace perfregion
