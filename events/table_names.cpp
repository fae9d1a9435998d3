#include "events/table_names.hpp"

#include "common/settings/settings.hpp"
#include "events/generic.hpp"
#include "events/native.hpp"
#include "events/pmu_terms.hpp"

namespace perfregion {
namespace {

// libpfm has a colon where the tables have a dot.
EventName in_tables_spelling(std::string_view name) {
    EventName spelled;
    for (const char c : name) spelled.append(c == ':' ? '.' : lower_case(c));
    return spelled;
}

Problem cannot_look_up(std::string_view name, const TableEvent& found) {
    return Problem("the event ", in_quotes(name), " cannot be looked up: ", found.failure);
}

CounterSpec in_modes_of(const Event& event, CounterSpec counter) {
    counter.exclude_user = event.counter.exclude_user;
    counter.exclude_kernel = event.counter.exclude_kernel;
    return counter;
}

void take_codes(const TableEvent& found, Event& event) {
    event.counter.type = PERF_TYPE_RAW;
    event.refusal = found.refusal;
    for (const CoreCodes::Code& code : found.codes.all())
        event.on_cores.add(code.pmu, in_modes_of(event, code.counter));
}

bool is_known_to_the_kernel(std::string_view term) {
    CounterSpec generic{};
    bool known = term.find('=') != std::string_view::npos || encode_generic(term, generic);
    for_each_core_pmu([&](const Pmu& pmu) { known |= !pmu.field(term).empty() || !pmu.event(term).empty(); });
    return known;
}

// As with any terms, those that only some core types know are counted on those.
Problem encode_with_terms(const TableEvent& found, std::string_view pmu_name, std::string_view terms,
                          Event& event) {
    Problem problem;
    for_each_core_pmu([&](const Pmu& pmu) {
        if (pmu_name != "cpu" && pmu_name != pmu.name()) return;
        for (const CoreCodes::Code& code : found.codes.all()) {
            if (code.pmu != pmu.type()) continue;
            CounterSpec counter = in_modes_of(event, code.counter);
            problem = encode_terms(pmu, terms, counter);
            if (problem.empty()) event.on_cores.add(code.pmu, counter);
        }
    });
    if (!event.on_cores.empty()) return {};
    if (pmu_name == "cpu") {
        event.refusal =
            Problem("the kernel describes no core PMU in sysfs; mount /sys, or give the event's name alone");
        event.needs_a_pmu = true;
    } else {
        event.refusal = Problem("the event cannot be counted on ", in_quotes(pmu_name),
                                "; give its name alone, for the types of core that have it");
    }
    return problem;
}

}  // namespace

bool is_table_name(std::string_view name) {
    return find_table_event(in_tables_spelling(name).view()).is_known();
}

std::optional<Problem> parse_table_name(std::string_view written, std::string_view name, Event& event) {
    if (name.find("::") != std::string_view::npos) return std::nullopt;  // one of libpfm's own tables
    const EventName spelled = in_tables_spelling(name);
    const TableEvent found = find_table_event(spelled.view());
    if (!found.failure.empty()) return cannot_look_up(written, found);
    if (!found.is_known()) return std::nullopt;
    event.canonical = spelled;
    take_codes(found, event);
    return Problem();
}

std::optional<Problem> parse_table_terms(std::string_view pmu, std::string_view terms, Event& event) {
    if (environment_value(variable::kEventTables).empty()) return std::nullopt;
    if (pmu != "cpu" && !Pmu(open_pmu_folder(), pmu).is_core()) return std::nullopt;
    TableEvent found;
    EventName others;
    while (!terms.empty()) {
        const std::string_view term = take_field(terms, ',');
        const TableEvent of_term =
            is_known_to_the_kernel(term) ? TableEvent() : find_table_event(in_tables_spelling(term).view());
        if (!of_term.failure.empty()) return cannot_look_up(term, of_term);
        if (of_term.is_known() && found.is_known())
            return Problem(in_quotes(term), " is a second event between the slashes; give it its own");
        if (of_term.is_known()) {
            found = of_term;
        } else {
            others.append(others.empty() ? "" : ",", term);
        }
    }
    if (!found.is_known()) return std::nullopt;
    if (!found.refusal.empty() || (pmu == "cpu" && others.empty())) {
        take_codes(found, event);
        return Problem();
    }
    return encode_with_terms(found, pmu, others.view(), event);
}

}  // namespace perfregion
