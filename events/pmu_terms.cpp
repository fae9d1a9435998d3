#include "events/pmu_terms.hpp"

#include "common/base/nearest.hpp"
#include "events/designs.hpp"
#include "events/generic.hpp"
#include "events/native.hpp"
#include "events/table_names.hpp"

namespace perfregion {
namespace {

uint64_t* config_named(std::string_view name, CounterSpec& counter) {
    if (name == "config") return &counter.config;
    if (name == "config1") return &counter.config1;
    return name == "config2" ? &counter.config2 : nullptr;
}

std::optional<uint64_t> parse_term_value(std::string_view text) {
    return equal_ignoring_case(first_chars(text, 2), "0x") ? parse_unsigned(after_chars(text, 2), 16)
                                                           : parse_unsigned(text);
}

Problem unknown_term(const Pmu& pmu, std::string_view key) {
    NearestName nearest(key);
    const auto offer = [&](std::string_view name) { nearest.offer(name); };
    pmu.for_each_field(offer);
    pmu.for_each_event(offer);
    if (pmu.is_core()) for_each_table_name([&](std::string_view name, std::string_view) { offer(name); });
    offer("config");
    offer("name");
    return Problem("the PMU ", in_quotes(pmu.name()), " has no field or event ", in_quotes(key),
                   nearest.question(), nearest.best().empty() ? "; `perfregion list` shows the events" : "");
}

Problem encode_field(const Pmu& pmu, std::string_view term, CounterSpec& counter) {
    std::string_view text = term;
    const std::string_view key = take_field(text, '=');
    if (key.empty() && text.empty()) return {};
    if (key == "period" || key == "freq") return {};  // they only matter to sampling
    const bool is_whole = config_named(key, counter) != nullptr;
    const Pmu::Value format = is_whole ? Pmu::Value(key, ":0-63") : pmu.field(key);
    if (format.empty()) return unknown_term(pmu, key);
    if (text == "?") return {};  // the kernel leaves this field of its event to the user
    const auto value = key == term ? 1 : parse_term_value(text);
    if (value) return set_field(term, format.view(), *value, counter);
    return Problem(in_quotes(term), " needs a number of up to 64 bits, as in 36 or 0x24");
}

// Fields alone, so that an event in sysfs cannot refer to itself.
Problem encode_fields(const Pmu& pmu, std::string_view terms, CounterSpec& counter) {
    while (!terms.empty()) {
        const Problem problem = encode_field(pmu, take_field(terms, ','), counter);
        if (!problem.empty()) return problem;
    }
    return {};
}

// Whether every field that the kernel's event leaves open is among the user's terms.
Problem check_open_fields(std::string_view definition, std::string_view terms) {
    while (!definition.empty()) {
        std::string_view value = take_field(definition, ',');
        const std::string_view key = take_field(value, '=');
        if (value == "?" &&
            Pmu::Value(',', terms).view().find(Pmu::Value(',', key, '=').view()) == std::string_view::npos) {
            return Problem("the event needs a value for ", in_quotes(key), "; add it after a comma");
        }
    }
    return {};
}

Problem take_label(std::string_view text, Event& event) {
    if (text.size() > 1 && text.front() == '\'' && text.back() == '\'') {
        text = first_chars(after_chars(text, 1), text.size() - 2);
    }
    if (!is_sysfs_name(text) || equal_ignoring_case(text, "time")) {
        return Problem(in_quotes(text),
                       " cannot be an event's name; use letters, digits and dashes, and not 'time'");
    }
    event.label = EventName(text);
    return {};
}

// A term that only some core types know is counted on those.
Problem encode_on_cores(std::string_view terms, Event& event) {
    Problem problem;
    for_each_core_pmu([&](const Pmu& pmu) {
        CounterSpec counter = event.counter;
        const Problem failure = encode_terms(pmu, terms, counter);
        if (failure.empty()) {
            event.on_cores.add(pmu.type(), counter);
        } else {
            problem = failure;
        }
    });
    if (!event.on_cores.empty()) return {};
    if (problem.empty()) {
        event.refusal =
            Problem("the kernel describes no core PMU in sysfs; mount /sys, or use a raw code such as r00c0");
        event.needs_a_pmu = true;
    }
    return problem;
}

Problem unknown_pmu(std::string_view name) {
    NearestName nearest(name);
    nearest.offer("cpu");
    for_each_pmu([&](const Pmu& pmu) { nearest.offer(pmu.name()); });
    return Problem("this machine has no PMU named ", in_quotes(name), nearest.question(),
                   nearest.best().empty() ? "; its PMUs are in /sys/bus/event_source/devices" : "");
}

// perf lets `uncore_imc` and `imc` stand for uncore_imc_0, uncore_imc_1 and so on.
bool names_shared_pmus(std::string_view name) {
    bool found = false;
    for_each_pmu([&](const Pmu& pmu) {
        const std::string_view stem = first_chars(pmu.name(), pmu.name().find_last_not_of("_0123456789") + 1);
        found |= (stem == name || stem == EventName("uncore_", name).view()) && pmu.is_shared();
    });
    return found;
}

Problem encode_on(std::string_view name, std::string_view terms, Event& event) {
    if (name == "cpu") return encode_on_cores(terms, event);
    const Pmu pmu(open_pmu_folder(), name);
    if (pmu ? !pmu.is_core() && pmu.is_shared() : names_shared_pmus(name)) {
        event.refusal = Problem("the PMU ", in_quotes(name),
                                " counts for a whole package and cannot count one thread; use perf stat -a");
        return {};
    }
    if (!pmu) return unknown_pmu(name);
    CounterSpec counter = event.counter;
    if (const Problem problem = encode_terms(pmu, terms, counter); !problem.empty()) return problem;
    if (pmu.is_core()) {
        event.on_cores.add(pmu.type(), counter);
    } else if (is_software(counter)) {
        event.counter = counter;
    } else {
        event.refusal =
            Problem("the PMU ", in_quotes(name),
                    " is not a CPU core's, so it cannot count beside a thread's events; use perf stat");
    }
    return {};
}

std::optional<uint64_t> topdown_code(const Pmu& pmu, std::string_view name) {
    return is_topdown_event(name) && pmu.is_core() ? code_on(core_of(pmu).design, name) : std::nullopt;
}

}  // namespace

Problem set_field(std::string_view term, std::string_view format, uint64_t value, CounterSpec& counter) {
    const Problem unusable("the kernel's format for ", in_quotes(term), ", ", in_quotes(format),
                           ", is not supported; use config=, config1= or config2=");
    uint64_t* config = config_named(take_field(format, ':'), counter);
    if (config == nullptr || format.empty()) return unusable;
    uint32_t width = 0;
    while (!format.empty()) {
        std::string_view range = take_field(format, ',');
        const auto first = parse_unsigned(take_field(range, '-'));
        const auto last = range.empty() ? first : parse_unsigned(range);
        if (!first || !last || *first > *last || *last > 63) return unusable;
        for (uint64_t bit = *first; bit <= *last; ++bit, ++width, value >>= 1) {
            *config = (*config & ~(uint64_t{1} << bit)) | (value & 1) << bit;
        }
    }
    if (value == 0) return {};
    return Problem(in_quotes(term), " does not fit the field's ", width, " bits; give a smaller value");
}

Problem encode_terms(const Pmu& pmu, std::string_view terms, CounterSpec& counter) {
    counter.type = pmu.type();
    for (std::string_view rest = terms; !rest.empty();) {
        const std::string_view term = take_field(rest, ',');
        Problem problem;
        if (const Pmu::Value definition = pmu.event(term); !definition.empty()) {
            problem = check_open_fields(definition.view(), terms);
            if (problem.empty()) problem = encode_fields(pmu, definition.view(), counter);
        } else if (CounterSpec generic = counter;
                   pmu.is_core() && encode_generic(term, generic) && !is_software(generic)) {
            counter.config = generic.config;
            if (generic.type == PERF_TYPE_RAW) continue;
            if (term != terms) return Problem(in_quotes(term), " takes no fields; give its code with event=");
            counter.type = generic.type;
        } else if (const auto code = topdown_code(pmu, term)) {
            counter.config = *code;
        } else if (term.ends_with("=?")) {
            problem = Problem(in_quotes(term), " needs a number in place of the question mark");
        } else {
            problem = encode_field(pmu, term, counter);
        }
        if (!problem.empty()) return problem;
    }
    return {};
}

Problem parse_pmu_event(std::string_view name, Event& event) {
    std::string_view rest = name;
    const std::string_view pmu = take_field(rest, '/');
    if (pmu.empty() || rest.empty() || rest.find('/') != rest.size() - 1) {
        return Problem(in_quotes(name),
                       " is not of the form pmu/terms/ with u, k or uk after it; "
                       "write it as in cpu/event=0x24,umask=0x3f/u");
    }
    EventName terms;
    for (rest.remove_suffix(1); !rest.empty();) {
        const std::string_view term = take_field(rest, ',');
        if (term.starts_with("name=")) {
            if (const Problem problem = take_label(after_chars(term, 5), event); !problem.empty())
                return problem;
        } else if (!term.empty()) {
            terms.append(terms.empty() ? "" : ",", term);
        }
    }
    if (terms.empty()) return Problem(in_quotes(name), " names no event; add one, as in cpu/event=0xc0/");
    event.canonical = EventName(pmu, '/', terms, '/');
    event.counter.type = PERF_TYPE_RAW;
    // Ours come first, as they do without the PMU's name.
    if (Event ours = event; is_topdown_event(terms.view()) && encode_on(pmu, terms.view(), ours).empty()) {
        event = ours;
        return {};
    }
    if (const auto problem = parse_table_terms(pmu, terms.view(), event)) return *problem;
    return encode_on(pmu, terms.view(), event);
}

EventName qualified_core_event(std::string_view name) {
    bool found = false;
    for_each_core_pmu([&](const Pmu& pmu) { found |= !pmu.event(name).empty(); });
    return found ? EventName("cpu/", name, '/') : EventName();
}

EventName qualified_other_event(std::string_view name) {
    EventName first;
    for_each_pmu([&](const Pmu& pmu) {
        if (first.empty() && !pmu.event(name).empty()) first.append(pmu.name(), '/', name, '/');
    });
    return first;
}

}  // namespace perfregion
