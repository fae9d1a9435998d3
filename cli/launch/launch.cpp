#include "cli/launch/launch.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "cli/launch/environment.hpp"
#include "cli/launch/library.hpp"
#include "cli/launch/program.hpp"
#include "cli/launch/recorder.hpp"
#include "cli/launch/supervisor.hpp"
#include "common/events/plan.hpp"

namespace perfregion {
namespace {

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

Settings settings_of(const LaunchOptions& options) {
    Problem problem;
    Settings settings = settings_from_environment(problem);
    if (options.events) settings.events = *options.events;
    if (options.output) settings.output = *options.output;
    if (options.mode) {
        problem = {};  // it was about the variable, which the flag overrides
        settings.mode = parse_mode(*options.mode, problem).value_or(settings.mode);
    }
    refuse_if(problem);
    return settings;
}

std::string joined(std::string_view first, std::string_view second) {
    return std::string(first) + (first.empty() || second.empty() ? "" : ":") + std::string(second);
}

Environment environment_for(const Program& program, const std::string& library, const LaunchOptions& options,
                            const Run& run) {
    Environment environment;
    // Ours comes last: a preloaded sanitizer or allocator must stay first.
    if (!program.is_32_bit) environment.set("LD_PRELOAD", joined(environment_value("LD_PRELOAD"), library));
    if (program.needs_shared_asan) {
        environment.set("ASAN_OPTIONS",
                        joined("verify_asan_link_order=0", environment_value("ASAN_OPTIONS")));
    }
    if (options.events) environment.set(variable::kEvents, *options.events);
    if (options.mode) environment.set(variable::kMode, *options.mode);
    if (options.output) environment.set(variable::kOutput, run.directory.view());
    environment.set(variable::kRun, token_of(run).view());
    return environment;
}

}  // namespace

Finished launch(const LaunchOptions& options) {
    if (options.command.empty())
        throw LaunchError(kLauncherFailed, "no program to run; name one after the options");
    occupy_closed_streams();
    const Settings settings = settings_of(options);
    const auto plan = std::make_unique<Plan>();
    refuse_if(make_plan(settings, *plan));
    const std::string library = preloadable_library();
    const Program program = find_program(options.command.front());
    std::vector<LaunchWarning> warnings = program.warnings;
    if (!plan->advice.empty()) warnings.push_back({kAdviceWarning, plan->advice.c_str()});

    Supervisor supervisor;
    Recorder recorder(settings.output, options.command, *plan, std::move(warnings));
    supervisor.start(program, options.command,
                     environment_for(program, library, options, recorder.run()).entries());
    const int wait_status = supervisor.wait();
    return {recorder.finish(wait_status), wait_status};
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
