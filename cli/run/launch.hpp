// Runs a program with the library preloaded, as if it had been run directly.
#pragma once
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/run/plan_lock.hpp"
#include "cli/run/setting_flags.hpp"
#include "common/recording/rank.hpp"
#include "events/sampling.hpp"

namespace perfregion {

namespace sampling {
struct StackCounts;
}

struct LaunchOptions {
    FlagValues flags;
    std::optional<std::chrono::nanoseconds> interval;
    std::vector<std::string> command;
    std::vector<std::pair<std::string, std::string>> notes;  // further keys and values for the manifest
    std::optional<Rank> rank;                                // if the job's other ranks have launchers too
    sampling::StackCounts* stacks = nullptr;  // if given, and the flags ask for samples, it gets their stacks
};

// As with env.
inline constexpr int kLauncherFailed = 125;
inline constexpr int kCannotRun = 126;
inline constexpr int kNotFound = 127;

// The program did not start. `status` is one of the three above.
struct LaunchError : std::runtime_error {
    LaunchError(int exit_status, const std::string& message) : runtime_error(message), status(exit_status) {}
    int status;
};

// A rank's place in its job's recording.
struct RankInJob {
    Rank rank;
    std::filesystem::path ranks;  // holds the folders of all ranks
};

struct Finished {
    std::filesystem::path recording;
    int wait_status;
    uint64_t run = 0;
    std::optional<RankInJob> job = std::nullopt;
};

// Fills zeroed plans, and throws a LaunchError for bad settings.
void make_plans(const Settings& settings, CounterPlan& plan, SamplingPlan& sampling);

// Throws the LaunchError that a launch would, if the program cannot be simulated as the settings ask.
void check_simulation(const Settings& settings, const LaunchOptions& options, const CounterPlan& plan);

// A caller that will add runs to the recording takes its lock in `kept_lock`.
Finished launch(const LaunchOptions& options, std::shared_ptr<PlanLock>* kept_lock = nullptr);

// Exits with the program's code, or dies of its signal without a core dump of our own.
[[noreturn]] void exit_as(int wait_status);

}  // namespace perfregion
