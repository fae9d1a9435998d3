#include "cli/run/setting_flags.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "binary/loops/pattern.hpp"
#include "cli/run/launch.hpp"
#include "common/arch/hooks/frames.hpp"
#include "common/base/strings.hpp"
#include "common/plan/request.hpp"

namespace perfregion {
namespace {

std::string long_name(const SettingFlag& flag) {
    const std::string names = flag.names;
    return names.substr(names.find("--"));
}

void check_pattern_count(const Settings& settings) {
    size_t count = 0;
    for (const PatternList& list : settings.pattern_lists())
        for_each_pattern(list, [&](std::string_view) { ++count; });
    if (count <= plan::kMaxPatterns) return;
    throw LaunchError(
        kLauncherFailed,
        fmt::format("--function, --lap and --loop have {} patterns, and the limit is {}; use globs", count,
                    plan::kMaxPatterns));
}

void check_loops(std::string_view patterns) {
    if (!patterns.empty() && !arch::kHasProbes)
        throw LaunchError(kLauncherFailed,
                          "--loop (PERFREGION_LOOP) works only on x86-64; measure the loop's function with "
                          "--function, or its iterations with --lap");
    for_each_pattern({layout::Origin::loop, patterns}, [](std::string_view text) {
        if (const binary::LoopPattern pattern(text); !pattern.problem().empty())
            throw LaunchError(kLauncherFailed, "--loop (PERFREGION_LOOP): " + pattern.problem());
    });
}

// Or execve would fail with E2BIG.
void check_size(const SettingFlag& flag, std::string_view value) {
    constexpr size_t kPagesOfOneVariable = 32;
    const size_t most =
        kPagesOfOneVariable * sysconf(_SC_PAGESIZE) - std::string_view(flag.variable).size() - sizeof "=";
    if (value.size() <= most) return;
    throw LaunchError(
        kLauncherFailed,
        fmt::format(
            "{} has {} bytes in all, and the variable that takes it to the program holds {}; shorten it, "
            "as with globs for patterns",
            long_name(flag), value.size(), most));
}

}  // namespace

Settings adopt_settings(const FlagValues& flags) {
    for (const auto& [name, value] : flags) setenv(name.c_str(), value.c_str(), 1);
    Problem problem;
    const Settings settings = settings_from_environment(problem);
    check_pattern_count(settings);
    check_loops(settings.loops);
    std::string message = problem.c_str();
    for (const SettingFlag& flag : kSettingFlags) {
        const auto given = flags.find(flag.variable);
        if (given == flags.end()) continue;
        check_size(flag, given->second);
        // An empty list of events stands for the defaults; anything else empty is a script's unset variable.
        if (given->second.find_first_not_of(flag.joiner == ';' ? " \t\r\n;," : " \t;") == std::string::npos &&
            given->first != variable::kEvents)
            throw LaunchError(kLauncherFailed,
                              fmt::format("{} is empty; give it its {}", long_name(flag), flag.type));
        if (message.starts_with(given->first + ':')) message.replace(0, given->first.size(), long_name(flag));
    }
    if (!message.empty()) throw LaunchError(kLauncherFailed, message);
    if (settings.rules.reads_anything(Option::ops) && settings.functions.empty() && settings.laps.empty()) {
        throw LaunchError(
            kLauncherFailed,
            "--ops (PERFREGION_OPS) applies to hooked calls, and nothing is hooked; add --function "
            "or --lap, or end a marked region with region_end_ops");
    }
    if (settings.rules.reads_anything(Option::split) && settings.functions.empty()) {
        throw LaunchError(
            kLauncherFailed,
            "--split (PERFREGION_SPLIT) applies to the calls of --function, and none is given; add one");
    }
    if (flags.contains(variable::kSeriesLimit) && !settings.series)
        throw LaunchError(kLauncherFailed, "--series-limit applies to --series; add that");
    if (settings.hot_rate != 0 && settings.mode == Mode::simulate) {
        throw LaunchError(kLauncherFailed,
                          "--mode simulate counts every event and takes no samples; give --hot in place of "
                          "--hot-rate (PERFREGION_HOT_RATE)");
    }
    return settings;
}

}  // namespace perfregion
