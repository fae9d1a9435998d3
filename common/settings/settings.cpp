#include "common/settings/settings.hpp"

#include <unistd.h>

#include "common/base/nearest.hpp"
#include "common/base/strings.hpp"

namespace perfregion {
namespace {

std::optional<std::string_view> find_variable(std::string_view name) {
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        if (!name.empty() && **entry != name.front()) continue;
        std::string_view rest = *entry;
        if (take_field(rest, '=') == name) return rest;
    }
    return std::nullopt;
}

std::string_view find_packed(std::string_view packed, std::string_view name) {
    while (true) {
        const std::string_view entry_name = take_field(packed, '=');
        const auto size = parse_unsigned(take_field(packed, ':'));
        if (!size || *size > packed.size()) return {};
        if (entry_name == name) return first_chars(packed, *size);
        packed = after_chars(packed, *size);
    }
}

const char* variable_of(Option option) {
    switch (option) {
    case Option::ops: return variable::kOps;
    case Option::skip: return variable::kSkip;
    case Option::every: return variable::kEvery;
    case Option::split: return variable::kSplit;
    }
    return "";
}

}  // namespace

std::string_view environment_value(std::string_view name) {
    if (const auto value = find_variable(name)) return *value;
    return find_packed(find_variable(variable::kPacked).value_or(""), name);
}

Settings settings_from_environment(Problem& problem) {
    Settings settings;
    settings.events = environment_value(variable::kEvents);
    if (const auto output = environment_value(variable::kOutput); !output.empty()) settings.output = output;
    settings.functions = environment_value(variable::kFunction);
    settings.laps = environment_value(variable::kLap);
    settings.loops = environment_value(variable::kLoop);

    const auto note = [&](const char* name, const Problem& bad) {
        if (!bad.empty() && problem.empty()) problem.append(name, ": ", bad);
    };
    const auto read = [&](const char* name, auto& setting, auto parse) {
        const std::string_view text = trimmed(environment_value(name));
        if (text.empty()) return;
        Problem bad;
        if (const auto value = parse(text, bad)) setting = *value;
        note(name, bad);
    };
    const auto count = [](uint64_t least, uint64_t most) {
        return [=](std::string_view text, Problem& bad) { return parse_count(text, least, most, bad); };
    };
    read(variable::kMode, settings.mode, parse_mode);
    for (const Option option : layout::kOptions) {
        Problem bad;
        settings.rules.read(option, environment_value(variable_of(option)), bad);
        note(variable_of(option), bad);
    }
    read(variable::kCallers, settings.callers, count(0, kMaxCallers));
    read(variable::kSeries, settings.series, count(0, 1));
    read(variable::kSeriesLimit, settings.series_limit, count(1, kMaxSeriesLimit));
    read(variable::kHot, settings.hot, count(0, 1));
    read(variable::kHotRate, settings.hot_rate, count(1, INT64_MAX));
    settings.hot_event = trimmed(environment_value(variable::kHotEvent));
    settings.hot |= !settings.hot_event.empty() || settings.hot_rate != 0;
    read(variable::kOpenMp, settings.openmp, count(0, 1));
    read(variable::kAllThreads, settings.all_threads, count(0, 1));
    read(variable::kAdapters, settings.adapters, parse_adapters);
    if (settings.events.empty() && settings.adapters.papi) {
        settings.events = environment_value(variable::kPapiEvents);
        if (settings.events == "NONE") settings.events = {};  // how PAPI is switched off
        settings.events_are_papis = !settings.events.empty();
    }
    return settings;
}

std::optional<Adapters> parse_adapters(std::string_view text, Problem& problem) {
    Adapters adapters{false, false, false};
    while (!text.empty()) {
        const std::string_view name = trimmed(take_field(text, ','));
        if (equal_ignoring_case(name, "likwid")) {
            adapters.likwid = true;
        } else if (equal_ignoring_case(name, "papi")) {
            adapters.papi = true;
        } else if (equal_ignoring_case(name, "nvtx")) {
            adapters.nvtx = true;
        } else if (!name.empty() && !equal_ignoring_case(name, "none")) {
            problem = Problem("unknown adapter ", in_quotes(name),
                              "; give some of likwid, papi and nvtx, or none. OpenMP has a flag of its own");
            return std::nullopt;
        }
    }
    return adapters;
}

std::optional<Mode> parse_mode(std::string_view text, Problem& problem) {
    text = trimmed(text);
    NearestName nearest(text);
    for (const Mode mode : kModes) {
        if (equal_ignoring_case(text, name_of(mode))) return mode;
        nearest.offer(name_of(mode));
    }
    problem = Problem("unknown mode ", in_quotes(text), "; did you mean '", nearest.best(),
                      "'? The modes are auto, rdpmc, mapped, read, ioctl and simulate");
    return std::nullopt;
}

const char* name_of(Mode mode) {
    switch (mode) {
    case Mode::automatic: return "auto";
    case Mode::rdpmc: return "rdpmc";
    case Mode::mapped: return "mapped";
    case Mode::read: return "read";
    case Mode::ioctl: return "ioctl";
    case Mode::simulate: return "simulate";
    }
    return "unknown";
}

}  // namespace perfregion
