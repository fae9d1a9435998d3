#include "cli/commands/calibrate/probe_run.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "cli/formats/numbers.hpp"
#include "cli/profile/load.hpp"
#include "cli/run/launch.hpp"
#include "cli/run/library.hpp"

namespace perfregion::calibrate {
namespace {

class TemporaryFolder {
public:
    TemporaryFolder() {
        const std::string_view asked = environment_value("TMPDIR");
        const std::string root(asked.empty() ? "/tmp" : asked);
        std::string name = root + "/perfregion-calibrate-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(),
                                    "set TMPDIR to a writable folder; cannot make one in '" + root + "'");
        }
        path_ = std::filesystem::absolute(name);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::string operator/(const char* name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

template <class Results>
std::unique_ptr<Results> read_results(const std::string& path) {
    auto results = std::make_unique<Results>();
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(results.get()), sizeof *results) || file.peek() != EOF)
        throw std::runtime_error("lib/perfregion-probe is of another version; install perfregion again");
    return results;
}

template <class Results>
RunWith<Results> launch_probe(const FlagValues& flags, const std::vector<std::string>& arguments) {
    // The user's settings are for their own programs.
    for (const SettingFlag& flag : kSettingFlags) unsetenv(flag.variable);
    unsetenv(variable::kPapiEvents);
    const TemporaryFolder folder;
    LaunchOptions options;
    options.flags = flags;
    options.flags[variable::kOutput] = folder / "recording";
    options.command = {std::filesystem::canonical(preloadable_library()).replace_filename("perfregion-probe"),
                       folder / "results"};
    options.command.insert(options.command.end(), arguments.begin(), arguments.end());

    const Finished finished = launch(options);
    if (finished.wait_status != 0) return {finished.wait_status, {}, nullptr};
    return {0, report_of(load_profile({&finished.recording, 1}, {})),
            read_results<Results>(folder / "results")};
}

const char* effort_of(bool quick) { return quick ? "quick" : "full"; }

bool was_interrupted(int wait_status) {
    const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

template <class Results>
RunWith<Results> run_unless_interrupted(const FlagValues& flags, const std::vector<std::string>& arguments) {
    sigset_t mask;
    sigprocmask(SIG_SETMASK, nullptr, &mask);
    RunWith<Results> run = launch_probe<Results>(flags, arguments);
    if (was_interrupted(run.wait_status)) exit_as(run.wait_status);
    // A launch holds back a signal that came too late for the program.
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    return run;
}

}  // namespace

ProbeRun run_probe(const std::string& mode, const std::vector<std::string>& events, bool quick) {
    std::vector<std::string> arguments = {effort_of(quick), "time"};
    arguments.insert(arguments.end(), events.begin(), events.end());
    return run_unless_interrupted<probe::Results>(
        {{variable::kMode, mode}, {variable::kEvents, listed(events, ",")}}, arguments);
}

ChainRun run_chain_probe() {
    return run_unless_interrupted<probe::ChainResults>({}, {probe::kChainsArgument});
}

LoopRun run_loop_probe(const char* set, bool quick) {
    return run_unless_interrupted<probe::LoopResults>({{variable::kEvents, set}}, {effort_of(quick), set});
}

std::string how_the_probe_ended(int wait_status) {
    return WIFSIGNALED(wait_status) ? fmt::format("the probe died of signal {}", WTERMSIG(wait_status))
                                    : fmt::format("the probe exited with {}", WEXITSTATUS(wait_status));
}

const Report::Region* region_named(const Report& report, std::string_view name) {
    const auto region = std::ranges::find(report.regions, name, &Label::name);
    return region == report.regions.end() || !region->figures.entered() ? nullptr : &*region;
}

}  // namespace perfregion::calibrate
