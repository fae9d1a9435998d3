#include "cli/commands/commands.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "cli/commands/page_report.hpp"
#include "cli/commands/terminal.hpp"
#include "cli/profile/load.hpp"
#include "cli/recording/collect.hpp"
#include "cli/report/diff/gates.hpp"
#include "cli/report/diff/wording.hpp"
#include "cli/report/metrics.hpp"
#include "cli/report/saved/saved_file.hpp"
#include "cli/report/since.hpp"
#include "cli/report/text/text.hpp"
#include "cli/run/repeat/passes.hpp"
#include "cli/run/report_duty.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

// Returns 0 or an errno.
int write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = write(descriptor, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(written);
        } else if (errno == EAGAIN) {  // the program may have left a shared pipe or terminal non-blocking
            pollfd writable{descriptor, POLLOUT, 0};
            poll(&writable, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

void complain(std::string_view message) {
    write_all(STDERR_FILENO, "perfregion: " + as_printable(message) + "\n");
}

Output output_to(int descriptor) {
    return Output(
        [descriptor](std::string_view text) {
            const int error = write_all(descriptor, text);
            if (error != 0)
                throw std::system_error(error, std::generic_category(), "cannot write the report");
        },
        page_for(descriptor));
}

void print_report(std::span<const std::filesystem::path> directories, const ReportStyle& style,
                  int descriptor) {
    if (style.since && directories.size() > 1)
        throw std::runtime_error(
            "--since subtracts from the run that the report was saved of: name that one alone");
    // Read first: it may come from a pipe, and must not be later than the profile.
    const auto earlier = style.since ? std::optional(saved::read_report(*style.since)) : std::nullopt;
    Breakdown breakdown = style.breakdown;
    if (style.format.is_page && !earlier) breakdown.per_thread = true;
    Profile profile = load_merged_profile(directories, breakdown);
    if (earlier) subtract_earlier(profile, *earlier);
    check_names(style.metrics, profile.events);
    add_metrics(profile, style.metrics);
    select_regions(profile, style.selection);
    Output out = output_to(descriptor);
    if (style.format.is_page && directories.size() == 1) {
        write_page_report(directories.front(), profile, out);
    } else {
        style.format.render(profile, out);
    }
    out.flush();
    if (style.format.holds_warnings) return;
    for (const Warning& warning : profile.warnings) complain("warning: " + warning.message);
}

// Refuses bad metrics before the program starts, and keeps the others in the recording.
LaunchOptions with_metrics(LaunchOptions options, std::span<const MetricDefinition> metrics) {
    if (!metrics.empty()) check_names(metrics, foresee(options.flags).events);
    for (const MetricDefinition& metric : metrics)
        options.notes.emplace_back("metric", metric.name + "=" + metric.text);
    return options;
}

// Nothing unless this is one of several launchers, each of which was started as a rank.
std::optional<Rank> rank_of_launcher(const RunOptions& options) {
    const std::optional<Rank> rank = rank_from_environment();
    if (!rank || !rank->has_peers()) return std::nullopt;
    const bool runs_again = options.repetition.repeats > 1 || options.repetition.passes;
    if (!runs_again && !options.launch.interval) return rank;
    if (rank->presumed) return std::nullopt;
    throw LaunchError(kLauncherFailed,
                      runs_again
                          ? "a rank cannot run again without its job; put --repeat or --passes around the "
                            "job: perfregion run --repeat N mpirun ..."
                          : "the intervals of ranks do not line up; put --interval around the job, to "
                            "count this host's part: perfregion run --interval TIME mpirun ...");
}

// Where `run` would have recorded.
std::string default_directory() {
    const std::string_view output = environment_value(variable::kOutput);
    return output.empty() ? kDefaultOutput : std::string(output);
}

}  // namespace

int execute(const Reply& reply) {
    write_all(reply.status == 0 ? STDOUT_FILENO : STDERR_FILENO, reply.text);
    return reply.status;
}

int execute(const RunOptions& options) {
    Finished finished;
    try {
        LaunchOptions launch = with_metrics(options.launch, options.style.metrics);
        launch.rank = rank_of_launcher(options);
        finished = launch_repeatedly(launch, options.repetition);
    } catch (const LaunchError& error) {
        complain(error.what());
        return error.status;
    } catch (const std::exception& error) {
        complain(error.what());
        return kLauncherFailed;
    }
    // Whatever becomes of the report, the status is the program's.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        ReportStyle style = options.style;
        style.metrics.clear();  // they are in the recording
        const ReportDuty duty(finished);
        if (!duty.note().empty()) write_all(STDERR_FILENO, as_printable(duty.note()) + "\n");
        if (duty.is_ours()) print_report({&finished.recording, 1}, style, STDERR_FILENO);
    } catch (const std::exception& error) {
        complain(error.what());
    }
    exit_as(finished.wait_status);
}

int execute(const ReportOptions& options) {
    try {
        std::vector<std::filesystem::path> directories(options.directories.begin(),
                                                       options.directories.end());
        if (directories.empty()) directories.emplace_back(default_directory());
        for (const std::filesystem::path& directory : directories) collect_live_files(directory);
        print_report(directories, options.style, STDOUT_FILENO);
        return 0;
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

int execute(const DiffOptions& options) {
    try {
        const diff::Comparison comparison = diff::compare(options, default_directory());
        Output out = output_to(STDOUT_FILENO);
        options.format.write(comparison, out);
        out.flush();
        // A log should say why the status is not 0, even where the diff goes to a file.
        for (const diff::Judgement& judgement : comparison.judgements) {
            if (judgement.result != diff::GateResult::passed && isatty(STDOUT_FILENO) == 0)
                complain(diff::sentence_for(judgement));
        }
        return diff::exit_status_of(comparison);
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

int execute(const ListOptions& options) {
    try {
        return write_all(STDOUT_FILENO, list_events(options)) == 0 ? 0 : kCommandFailed;
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

int execute(const DoctorOptions& /*options*/) {
    const Diagnosis diagnosis = diagnose();
    if (write_all(STDOUT_FILENO, diagnosis.text) != 0) return kCommandFailed;
    return diagnosis.has_problem ? 1 : 0;
}

int execute(const CalibrateOptions& options) {
    try {
        Output out = output_to(STDOUT_FILENO);
        return calibrate_machine(options, out);
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

int execute(const FunctionsOptions& options) {
    try {
        return list_functions(options);
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

}  // namespace perfregion
