// `perfregion run`: checks what it can, runs the program, and reports.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands/commands.hpp"
#include "cli/commands/printing.hpp"
#include "cli/commands/show_report.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/load.hpp"
#include "cli/run/auto/account.hpp"
#include "cli/run/auto/two_runs.hpp"
#include "cli/run/repeat/passes.hpp"
#include "cli/run/report_duty.hpp"
#include "common/base/sys.hpp"
#include "common/recording/hot_file.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStandardOutput = "-";

// Without opening it, which would empty a file, and end a pipe's reader.
void check_report_file(const fs::path& file) {
    if (file == kStandardOutput) return;
    std::error_code ignored;
    const fs::path target = fs::exists(file, ignored) ? file : file.parent_path() / ".";
    const int error = fs::is_directory(file, ignored)     ? EISDIR
                      : access(target.c_str(), W_OK) == 0 ? 0
                                                          : errno;
    if (error != 0)
        throw std::runtime_error(
            fmt::format("--report: cannot write {}: {}; name a file in a folder that you can write to",
                        file.string(), error_text(error)));
}

// Refuses what would fail only after the program has run, and keeps the metrics in the recording.
LaunchOptions checked_launch(const RunOptions& options) {
    const ReportStyle& style = options.style;
    LaunchOptions launch = options.launch;
    if (options.report_file) check_report_file(*options.report_file);
    if (!style.metrics.empty() || style.selection.sort) {
        const std::vector<ReportedEvent> events = foresee(launch.flags).events;
        check_names(style.metrics, events);
        if (style.selection.sort) check_sort_key(*style.selection.sort, events, style.metrics);
    }
    for (const MetricDefinition& metric : style.metrics)
        launch.notes.emplace_back("metric", metric.name + "=" + metric.text);
    return launch;
}

// Nothing unless this is one of several launchers, each of which was started as a rank.
std::optional<Rank> rank_of_launcher(const RunOptions& options) {
    const std::optional<Rank> rank = rank_among_peers();
    if (!rank) return std::nullopt;
    const bool runs_again = options.repetition.repeats > 1 || options.repetition.passes;
    if (!runs_again && !options.picks_regions && !options.launch.interval) return rank;
    if (rank->may_be_alone()) return std::nullopt;
    if (options.picks_regions) {
        throw LaunchError(kLauncherFailed,
                          "a rank cannot run again without its job; put --auto around the job, to pick from "
                          "this host's ranks: perfregion run --auto mpirun ...");
    }
    throw LaunchError(kLauncherFailed,
                      runs_again
                          ? "a rank cannot run again without its job; put --repeat or --passes around the "
                            "job: perfregion run --repeat N mpirun ..."
                          : "the intervals of ranks do not line up; put --interval around the job, to "
                            "count this host's part: perfregion run --interval TIME mpirun ...");
}

// Summing does that, and the program may have been built again by the time that anyone asks for a report.
void keep_hot_names(const fs::path& recording) {
    const auto is_hot = [](const fs::directory_entry& entry) {
        return entry.path().extension() == kHotSuffix;
    };
    if (std::ranges::any_of(fs::recursive_directory_iterator(recording), is_hot))
        load_profile({&recording, 1}, {});
}

void report_on(const Finished& finished, const RunOptions& options) {
    ReportStyle style = options.style;
    style.metrics.clear();  // they are in the recording
    const ReportDuty duty(finished);
    if (options.quiet && !options.report_file) {
        if (duty.is_ours()) keep_hot_names(finished.recording);
        return;
    }
    if (!duty.note().empty()) write_all(STDERR_FILENO, as_printable(duty.note()) + "\n");
    if (!duty.is_ours()) return;
    if (!options.report_file || options.report_file == kStandardOutput)
        return show_report({&finished.recording, 1}, style,
                           options.report_file ? STDOUT_FILENO : STDERR_FILENO);
    // Such as /dev/stdout, where the program has written.
    const bool is_stream =
        options.report_file->starts_with("/dev/") && !options.report_file->starts_with("/dev/shm/");
    const sys::File file(open(options.report_file->c_str(),
                              O_WRONLY | O_CREAT | O_CLOEXEC | (is_stream ? O_APPEND : O_TRUNC), 0666));
    if (!file)
        throw std::system_error(errno, std::generic_category(), "cannot write " + *options.report_file);
    show_report({&finished.recording, 1}, style, file.fd());
}

// It goes to standard error, unless a report there is for a program to read.
void account_for(const automatic::Outcome& outcome, const RunOptions& options) {
    const bool is_report_there = !options.quiet && !options.report_file;
    if (!outcome.choice || (is_report_there && !options.style.format.is_for_people)) return;
    std::vector<std::string> arguments = outcome.options;
    arguments.insert(arguments.end(), options.words.begin(), options.words.end());
    arguments.insert(arguments.end(), options.launch.command.begin(), options.launch.command.end());
    std::string text = is_report_there ? "\n" : "";
    if (!options.quiet) text += automatic::account_of(*outcome.choice);
    text += automatic::overrun_of(*outcome.choice, load_profile({&outcome.finished.recording, 1}, {}));
    text += automatic::command_to_repeat(arguments);
    write_all(STDERR_FILENO, text);
}

}  // namespace

int run_and_report(const RunOptions& options) {
    automatic::Outcome outcome;
    try {
        LaunchOptions launch = checked_launch(options);
        launch.rank = rank_of_launcher(options);
        if (options.picks_regions) {
            outcome = automatic::sample_and_measure(launch, options.repetition);
        } else {
            outcome.finished = launch_repeatedly(launch, options.repetition);
        }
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
        report_on(outcome.finished, options);
        account_for(outcome, options);
    } catch (const std::exception& error) {
        complain(error.what());
    }
    exit_as(outcome.finished.wait_status);
}

}  // namespace perfregion
