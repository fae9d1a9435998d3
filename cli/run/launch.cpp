#include "cli/run/launch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "cli/run/environment.hpp"
#include "cli/run/forwarding.hpp"
#include "cli/run/library.hpp"
#include "cli/run/program.hpp"
#include "cli/run/recorder.hpp"
#include "cli/run/sampling/sampler.hpp"
#include "cli/run/simulation.hpp"
#include "cli/run/supervisor.hpp"
#include "cli/run/sweeper.hpp"
#include "cli/run/unmatched.hpp"
#include "cli/run/whole_process/whole_process.hpp"
#include "common/base/strings.hpp"
#include "common/plan/cache_folder.hpp"
#include "events/event.hpp"
#include "events/plan.hpp"
#include "events/simulated.hpp"

namespace perfregion {
namespace {

// NVTX is compiled into its clients, which load the tool that this names.
constexpr const char* kNvtxInjection = "NVTX_INJECTION64_PATH";

void refuse_if(const Problem& problem) {
    if (!problem.empty()) throw LaunchError(kLauncherFailed, problem.c_str());
}

// Or a file of ours would take the number, and the report would be written into it. The program still
// finds them closed.
void occupy_closed_streams() {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
    }
}

std::string joined(std::string_view first, std::string_view second) {
    return std::string(first) + (first.empty() || second.empty() ? "" : ":") + std::string(second);
}

bool counts_whole_process(const Program& program, const LaunchOptions& options) {
    return options.interval || (program.obstacle && !program.obstacle->stops_counters);
}

bool names_time(std::string_view events) {
    while (!events.empty()) {
        if (equal_ignoring_case(take_event_name(events), "time")) return true;
    }
    return false;
}

std::vector<LaunchWarning> warnings_for(const Program& program, const LaunchOptions& options,
                                        const Settings& settings, const CounterPlan& plan) {
    std::vector<LaunchWarning> warnings;
    if (const auto& obstacle = program.obstacle; obstacle && obstacle->stops_counters) {
        warnings.push_back(
            {"setuid", fmt::format("{} and its markers do nothing; {}", obstacle->cause, obstacle->fix)});
    } else if (obstacle && settings.mode == Mode::simulate) {
        warnings.push_back(
            {"whole-process", fmt::format("{}: only its functions and lines are counted; for regions, {}",
                                          obstacle->cause, obstacle->fix)});
    } else if (obstacle) {
        warnings.push_back(
            {"whole-process", fmt::format("{}: the whole process is counted instead; for regions, {}",
                                          obstacle->cause, obstacle->fix)});
    } else if (options.interval) {
        warnings.push_back({"whole-process", "--interval counts the whole process, and markers do nothing"});
    }
    if (settings.mode == Mode::simulate && names_time(settings.events))
        warnings.push_back({"not-counted", fmt::format("time not counted: {}", simulator::kNoTime)});
    if (!plan.advice.empty() && !counts_whole_process(program, options))
        warnings.push_back({kAdviceWarning, plan.advice.c_str()});
    return warnings;
}

Environment environment_for(const Program& program, const std::string& library, const LaunchOptions& options,
                            const Settings& settings, const Run& run) {
    Environment environment;
    if (program.tolerates_preload && !options.interval) {
        // Ours comes last: a preloaded sanitizer or allocator must stay first.
        environment.set("LD_PRELOAD", joined(environment_value("LD_PRELOAD"), library));
        if (settings.adapters.nvtx && std::getenv(kNvtxInjection) == nullptr)
            environment.set(kNvtxInjection, library);
    }
    if (program.needs_shared_asan) {
        environment.set("ASAN_OPTIONS",
                        joined("verify_asan_link_order=0", environment_value("ASAN_OPTIONS")));
    }
    for (const auto& [name, value] : options.flags)
        environment.set(name, name == variable::kOutput ? run.directory.view() : value);
    // The program may change its directory before it starts another.
    if (const std::filesystem::path tables = environment_value(variable::kEventTables);
        !tables.empty() && tables.is_relative())
        environment.set(variable::kEventTables, std::filesystem::absolute(tables).native());
    environment.set(variable::kRun, token_of(run).view());
    return environment;
}

std::optional<Simulation> simulation_for(const Settings& settings, const LaunchOptions& options,
                                         const Program& program, const CounterPlan& plan) {
    if (settings.mode != Mode::simulate) {
        if (!options.flags.contains(variable::kCache)) return std::nullopt;
        throw LaunchError(kLauncherFailed, "--cache describes simulated caches; add --mode simulate");
    }
    if (options.interval)
        throw LaunchError(kLauncherFailed, "--interval needs real time; leave it or --mode simulate out");
    return Simulation(program, settings, plan, parse_geometry(environment_value(variable::kCache)));
}

}  // namespace

void make_plans(const Settings& settings, CounterPlan& plan, SamplingPlan& sampling) {
    refuse_if(plan_sampling(settings, sampling));
    const HeldCounters held(sampling, HeldCounters::kOfThreadAndLauncher);
    refuse_if(make_plan(settings, plan));
}

void check_simulation(const Settings& settings, const LaunchOptions& options, const CounterPlan& plan) {
    simulation_for(settings, options, find_program(options.command.front()), plan);
}

Finished launch(const LaunchOptions& options, std::shared_ptr<PlanLock>* kept_lock) {
    if (options.command.empty())
        throw LaunchError(kLauncherFailed, "no program to run; name one after the options");
    occupy_closed_streams();
    const Settings settings = adopt_settings(options.flags);
    const auto plan = std::make_unique<CounterPlan>();
    const auto samples = std::make_unique<SamplingPlan>();
    make_plans(settings, *plan, *samples);
    const std::string library = preloadable_library();
    const Program program = find_program(options.command.front());
    if (options.interval && settings.has_patterns() && !program.obstacle) {
        throw LaunchError(kLauncherFailed,
                          "--interval counts the whole process in place of regions, so it cannot go with "
                          "--function, --lap or --loop; leave one out");
    }

    const std::optional<Simulation> simulation = simulation_for(settings, options, program, *plan);

    Supervisor supervisor;
    std::optional<sampling::Sampler> sampler;
    if (*samples) sampler.emplace(*samples, options.stacks != nullptr, library);
    Recorder recorder(settings.output, options.rank, options.command, *plan,
                      warnings_for(program, options, settings, *plan));
    const auto write_notes = [&] {
        for (const auto& [key, value] : options.notes) recorder.note(key, value);
        if (!simulation) return;
        recorder.note("cache", simulation->geometry());
        recorder.note("simulator", std::to_string(simulator::kRevision));
    };
    write_notes();
    std::optional<WholeProcess> whole;
    const std::string preload = simulation ? Simulation::padded_path(library) : library;
    Environment environment = environment_for(program, preload, options, settings, recorder.run());
    if (simulation) simulation->add_to(environment);
    if (sampler) environment.set(variable::kSampler, sampler->address().view());
    const std::vector<std::string> arguments = simulation
                                                   ? simulation->arguments(options.command, recorder.run())
                                                   : with_forwarding(program, options.command, environment);
    supervisor.start(simulation ? simulation->valgrind() : program, arguments, environment.entries(),
                     [&](pid_t child) {
                         if (options.rank) recorder.note("pid", std::to_string(child));
                         if (!simulation && counts_whole_process(program, options))
                             whole.emplace(*plan, child, options.interval);
                         if (sampler) sampler->start(child, recorder.run());
                     });
    Sweeper sweeper(recorder.run());
    const int wait_status = supervisor.wait([&] {
        const std::optional<std::chrono::nanoseconds> next_interval = whole ? whole->tick() : std::nullopt;
        if (recorder.run().live.empty()) return next_interval;
        return std::optional(
            std::min(sweeper.tick(), next_interval.value_or(std::chrono::nanoseconds::max())));
    });
    const std::vector<ManifestLine> counts = whole ? whole->finish() : std::vector<ManifestLine>();
    if (sampler) sampler->finish();
    if (sampler && options.stacks != nullptr) *options.stacks = sampler->take_stacks();

    const bool has_swept = sweeper.finish();
    const std::filesystem::path recording = recorder.finish(wait_status);
    plan::remove_cache(recorder.run().id);
    if (!recorder.has_first_manifest()) write_notes();
    if (!recorder.has_first_manifest() && has_swept) {
        recorder.warn({"not-saved",
                       "the recording's folder was removed while the program ran, with the counts of "
                       "processes that had ended by then; choose another folder with -o"});
    }
    if (sampler) {
        for (const LaunchWarning& warning : sampler->save_in(recording)) recorder.warn(warning);
    }
    for (const ManifestLine& line : counts) recorder.note(line.key, line.value);
    if (const auto warning = simulation ? Simulation::explain(wait_status) : std::nullopt)
        recorder.warn(*warning);
    if (settings.has_patterns() && recorder.has_first_manifest()) {
        for (const LaunchWarning& warning : unmatched_patterns(settings, program, recording))
            recorder.warn(warning);
    }
    if (kept_lock != nullptr) *kept_lock = recorder.plan_lock();
    if (!recorder.run().rank || !recorder.is_in_job()) return {recording, wait_status, recorder.run().id};
    const std::filesystem::path ranks = recording.parent_path();
    return {ranks.parent_path(), wait_status, recorder.run().id, RankInJob{*recorder.run().rank, ranks}};
}

void exit_as(int wait_status) {
    if (!WIFSIGNALED(wait_status)) std::exit(WEXITSTATUS(wait_status));
    std::fflush(nullptr);
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    prctl(PR_SET_DUMPABLE, 0);  // a core_pattern that pipes ignores the limit
    act_on(WTERMSIG(wait_status));
    // The first process of a container cannot be killed by its own signal.
    _exit(128 + WTERMSIG(wait_status));
}

}  // namespace perfregion
