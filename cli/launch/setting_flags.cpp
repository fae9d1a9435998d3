#include "cli/launch/setting_flags.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "cli/launch/launch.hpp"

namespace perfregion {
namespace {

std::string long_name(const SettingFlag& flag) {
    const std::string names = flag.names;
    return names.substr(names.find("--"));
}

}  // namespace

Settings adopt_settings(const FlagValues& flags) {
    for (const auto& [name, value] : flags) setenv(name.c_str(), value.c_str(), 1);
    Problem problem;
    const Settings settings = settings_from_environment(problem);
    std::string message = problem.c_str();
    for (const SettingFlag& flag : kSettingFlags) {
        const auto given = flags.find(flag.variable);
        if (given == flags.end()) continue;
        // An empty list of events stands for the defaults; anything else empty is a script's unset variable.
        if (given->second.find_first_not_of(" \t;") == std::string::npos && given->first != variable::kEvents)
            throw LaunchError(kLauncherFailed,
                              fmt::format("{} is empty; give it a {}", long_name(flag), flag.type));
        if (message.starts_with(given->first + ':')) message.replace(0, given->first.size(), long_name(flag));
    }
    if (!message.empty()) throw LaunchError(kLauncherFailed, message);
    if (settings.ops.from != OpsSource::one && !asks_for_hooks(settings)) {
        throw LaunchError(
            kLauncherFailed,
            "--ops (PERFREGION_OPS) applies to hooked calls, and nothing is hooked; add --function "
            "or --lap, or end a marked region with region_end_ops");
    }
    if (flags.contains(variable::kSeriesLimit) && !settings.series)
        throw LaunchError(kLauncherFailed, "--series-limit applies to --series; add that");
    return settings;
}

}  // namespace perfregion
