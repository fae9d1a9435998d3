#include "common/settings/settings.hpp"

#include <unistd.h>

#include "common/base/nearest.hpp"
#include "common/base/strings.hpp"

namespace perfregion {

std::string_view environment_value(std::string_view name) {
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        if (!name.empty() && **entry != name.front()) continue;
        std::string_view rest = *entry;
        if (take_field(rest, '=') == name) return rest;
    }
    return {};
}

Settings settings_from_environment(Problem& problem) {
    Settings settings;
    settings.events = environment_value(variable::kEvents);
    if (const auto output = environment_value(variable::kOutput); !output.empty()) settings.output = output;
    if (const auto mode = trimmed(environment_value(variable::kMode)); !mode.empty()) {
        Problem bad_mode;
        settings.mode = parse_mode(mode, bad_mode).value_or(settings.mode);
        if (!bad_mode.empty() && problem.empty()) problem.append(variable::kMode, ": ", bad_mode);
    }
    return settings;
}

std::optional<Mode> parse_mode(std::string_view text, Problem& problem) {
    text = trimmed(text);
    NearestName nearest(text);
    for (const Mode mode : {Mode::automatic, Mode::rdpmc, Mode::read, Mode::ioctl}) {
        if (equal_ignoring_case(text, name_of(mode))) return mode;
        nearest.offer(name_of(mode));
    }
    problem = Problem("unknown mode ", in_quotes(text), "; did you mean '", nearest.best(),
                      "'? The modes are auto, rdpmc, read and ioctl");
    return std::nullopt;
}

const char* name_of(Mode mode) {
    switch (mode) {
    case Mode::automatic: return "auto";
    case Mode::rdpmc: return "rdpmc";
    case Mode::read: return "read";
    case Mode::ioctl: return "ioctl";
    }
    return "unknown";
}

}  // namespace perfregion
