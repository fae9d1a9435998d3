#include "cli/run/auto/two_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "cli/run/auto/call_cost.hpp"
#include "cli/run/auto/survey.hpp"
#include "cli/run/repeat/succession.hpp"
#include "common/base/files.hpp"
#include "common/recording/folder.hpp"
#include "common/recording/run.hpp"

namespace perfregion::automatic {
namespace {

// The few samples at a function's entry are all that tells how often it is called.
constexpr uint64_t kSampleRate = 20'000;

// Takes the settings out of our environment for a while, since a launch reads them there and leaves its own.
class HiddenSettings {
public:
    HiddenSettings() {
        for (const SettingFlag& flag : kSettingFlags) {
            if (const char* value = std::getenv(flag.variable)) values_[flag.variable] = value;
            unsetenv(flag.variable);
        }
    }
    HiddenSettings(const HiddenSettings&) = delete;
    HiddenSettings& operator=(const HiddenSettings&) = delete;
    ~HiddenSettings() {
        for (const SettingFlag& flag : kSettingFlags) unsetenv(flag.variable);
        for (const auto& [name, value] : values_) setenv(name.c_str(), value.c_str(), 1);
    }

private:
    FlagValues values_;
};

// This also refuses bad settings, before the program has run at all.
double call_cost_with(const LaunchOptions& options) {
    Settings settings = adopt_settings(options.flags);
    if (settings.mode == Mode::rdpmc) settings.mode = Mode::automatic;  // --passes may yet make it work
    const auto plan = std::make_unique<CounterPlan>();
    make_plans(settings, *plan, *std::make_unique<SamplingPlan>());
    check_simulation(settings, options, *plan);
    return foresee_call_cost(*plan);
}

// Natively, and with no hook of the user's, which would hide its caller.
Finished run_sampled(LaunchOptions options, uint64_t rate, sampling::StackCounts& stacks) {
    const std::string output(environment_value(variable::kOutput));
    options.flags = {{variable::kHotEvent, "cpu-clock"}, {variable::kHotRate, std::to_string(rate)}};
    if (!output.empty()) options.flags[variable::kOutput] = output;
    options.notes.clear();
    options.stacks = &stacks;
    const HiddenSettings hidden;
    show_progress("--auto: the first run finds what is hot");
    return launch(options);
}

void warn_of_stop(const Finished& first, const std::string& failure) {
    Run run;
    run.id = first.run;
    run.directory = Path(first.recording.native());
    append_to_manifest(run, "warning",
                       fmt::format("stopped the first run of --auto {}, so there was no second. The figures "
                                   "are of the first",
                                   failure));
}

// Returns the options that do the same.
std::vector<std::string> add_picks(const Choice& choice, FlagValues& flags) {
    std::vector<std::string> options;
    for (const Pick& pick : choice.picks) {
        const char* option = pick.scope.is_loop ? "--loop" : "-f";
        const char* name = pick.scope.is_loop ? variable::kLoop : variable::kFunction;
        const std::string inherited(environment_value(name));
        // A flag hides its variable.
        if (!flags.contains(name) && !inherited.empty()) {
            flags[name] = inherited;
            options.insert(options.end(), {option, inherited});
        }
        std::string& patterns = flags[name];
        patterns.append(patterns.empty() ? "" : ";").append(pick.scope.pattern);
        options.insert(options.end(), {option, pick.scope.pattern});
    }
    if (choice.picks.empty()) {
        flags[variable::kHot] = "1";
        options.emplace_back("--hot");
    }
    return options;
}

}  // namespace

Outcome sample_and_measure(const LaunchOptions& options, Repetition repetition) {
    if (options.interval) {
        throw LaunchError(kLauncherFailed,
                          "--interval counts the whole process in place of regions, so it cannot go with "
                          "--auto; leave one out");
    }
    const double call_cost = call_cost_with(options);
    const uint64_t rate = std::min(kSampleRate, highest_sample_rate());
    Outcome outcome;
    {
        const Succession succession;
        sampling::StackCounts stacks;
        outcome.finished = run_sampled(options, rate, stacks);
        std::string failure = succession.failure_of(outcome.finished);
        if (failure.empty()) {
            outcome.choice = choose(survey_of(stacks, 1e9 / static_cast<double>(rate)), call_cost);
            failure = succession.failure_of(outcome.finished);  // reading a large program takes a while
        }
        if (!failure.empty()) {
            warn_of_stop(outcome.finished, failure);
            return {outcome.finished, std::nullopt, {}};
        }
        succession.prepare_next();
    }
    // So DIR.old stays the user's earlier run, for `perfregion diff`.
    remove_recording(sys::File(outcome.finished.recording.c_str(), kOpenFolder));

    LaunchOptions second = options;
    outcome.options = add_picks(*outcome.choice, second.flags);
    warn_of_piped_input(second);
    show_progress("--auto: the second run measures");
    outcome.finished = launch_repeatedly(second, repetition);
    return outcome;
}

}  // namespace perfregion::automatic
