#include "common/settings/settings.hpp"

#include <algorithm>

#include <unistd.h>

#include "common/base/strings.hpp"
#include "common/values/lists.hpp"
#include "common/values/words.hpp"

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
    read(variable::kMode, settings.mode, parse_mode);
    for (const Option option : layout::kOptions) {
        Problem bad;
        settings.rules.read(option, environment_value(variable_of(option)), bad);
        note(variable_of(option), bad);
    }
    read(variable::kCallers, settings.callers, [](std::string_view text, Problem& bad) {
        return parse_count(text, {0, kMaxCallers}, bad);
    });
    read(variable::kSeries, settings.series, parse_boolean);
    read(variable::kSeriesLimit, settings.series_limit,
         [](std::string_view text, Problem& bad) { return parse_size(text, kMebibyte, kSeriesLimits, bad); });
    read(variable::kHot, settings.hot, parse_boolean);
    read(variable::kHotRate, settings.hot_rate,
         [](std::string_view text, Problem& bad) { return parse_rate(text, {.least = 1}, bad); });
    settings.hot_event = trimmed(environment_value(variable::kHotEvent));
    settings.hot |= !settings.hot_event.empty() || settings.hot_rate != 0;
    read(variable::kOpenMp, settings.openmp, parse_boolean);
    read(variable::kAllThreads, settings.all_threads, parse_boolean);
    read(variable::kAdapters, settings.adapters, parse_adapters);
    if (settings.events.empty() && settings.adapters.papi) {
        settings.events = environment_value(variable::kPapiEvents);
        if (settings.events == "NONE") settings.events = {};  // how PAPI is switched off
        settings.events_are_papis = !settings.events.empty();
    }
    return settings;
}

std::optional<Adapters> parse_adapters(std::string_view text, Problem& problem) {
    if (const std::optional<bool> all = boolean_of(text)) return Adapters{*all, *all, *all};
    Adapters adapters{false, false, false};
    while (!text.empty()) {
        const std::string_view item = take_item(text);
        if (item.empty()) continue;
        const std::optional<size_t> index = parse_choice(item, "adapter", kAdapterNames, problem);
        if (!index) {
            if (is_among(item, "openmp omp ompt")) problem.append(". OpenMP has a flag of its own, --openmp");
            return std::nullopt;
        }
        const std::string_view name = kAdapterNames[*index];
        adapters.likwid |= name == "likwid" || name == "all";
        adapters.papi |= name == "papi" || name == "all";
        adapters.nvtx |= name == "nvtx" || name == "all";
    }
    return adapters;
}

std::optional<Mode> parse_mode(std::string_view text, Problem& problem) {
    std::string_view names[std::size(kModes)];
    std::ranges::transform(kModes, names, [](Mode mode) { return name_of(mode); });
    const std::optional<size_t> index = parse_choice(text, "mode", names, problem);
    return index ? std::optional(kModes[*index]) : std::nullopt;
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
