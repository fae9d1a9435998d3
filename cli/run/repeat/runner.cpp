#include "cli/run/repeat/runner.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdio>

#include "cli/run/repeat/interruption.hpp"
#include "cli/run/repeat/passes.hpp"
#include "common/base/files.hpp"
#include "common/recording/folder.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

// Empty if it succeeded.
std::string failure_of(int wait_status) {
    if (WIFSIGNALED(wait_status)) return fmt::format("was killed by signal {}", WTERMSIG(wait_status));
    return wait_status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(wait_status));
}

bool input_is_a_stream() {
    struct stat input {};
    return fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode));
}

class Runner {
public:
    Runner(const LaunchOptions& options, uint64_t repeats, std::vector<std::string> passes)
        : options_(options), repeats_(repeats), passes_(std::move(passes)) {}

    Finished run_all() {
        Finished result = run_first();
        for (size_t run = 0;;) {
            const int signal = interruption_.signal();
            std::string failure = failure_of(result.wait_status);
            if (failure.empty() && signal != 0) {
                failure = "was interrupted";
                result.wait_status = W_EXITCODE(0, signal);
            }
            if (!failure.empty()) return stop(result, run, failure);
            if (append_to_manifest(first_, "finished", std::to_string(++run)) != 0) {
                std::fputs("perfregion: the runs stop, as the recording can no longer be written to\n",
                           stderr);
                return {result.recording, W_EXITCODE(kLauncherFailed, 0)};
            }
            if (run == repeats_ * pass_count()) return result;
            try {
                result.wait_status = run_later(run);
            } catch (const LaunchError& error) {
                result.wait_status = W_EXITCODE(error.status, 0);
                return stop(result, run, fmt::format("could not start ({})", error.what()));
            }
        }
    }

private:
    size_t pass_count() const { return std::max<size_t>(passes_.size(), 1); }

    std::string title_of(size_t run) const {
        std::string title = repeats_ > 1 ? fmt::format("run {} of {}", run / pass_count() + 1, repeats_) : "";
        if (passes_.empty()) return title;
        return fmt::format("{}{}pass {} of {}", title, title.empty() ? "" : ", ", run % pass_count() + 1,
                           pass_count());
    }

    // Progress takes whole lines, since the program writes to the same terminal.
    Finished start(size_t run, LaunchOptions options) {
        if (!passes_.empty()) options.flags[variable::kEvents] = passes_[run % pass_count()];
        if (isatty(STDERR_FILENO) != 0) std::fprintf(stderr, "perfregion: %s\n", title_of(run).c_str());
        return launch(options, run == 0 ? &first_lock_ : nullptr);
    }

    Finished run_first() {
        LaunchOptions options = options_;
        options.notes.emplace_back("repeats", std::to_string(repeats_));
        for (const std::string& events : passes_) options.notes.emplace_back("pass", events);
        if (input_is_a_stream()) {
            options.notes.emplace_back(
                "warning",
                "stdin standard input is a pipe, which cannot be rewound: later runs get only what the first "
                "left. Redirect it from a file, or from /dev/null if the program reads none");
        }
        Finished finished = start(0, options);
        first_.id = finished.run;
        first_.directory = Path(finished.recording.native());
        return finished;
    }

    int run_later(size_t run) {
        LaunchOptions options = options_;
        options.flags[variable::kOutput] =
            fmt::format("{}/{}", first_.directory.view(), later_run_name(first_.id, run + 1).view());
        if (input_start_ >= 0) lseek(STDIN_FILENO, input_start_, SEEK_SET);
        interruption_.restore_mask();
        return start(run, options).wait_status;
    }

    Finished stop(const Finished& result, size_t run, const std::string& why) const {
        append_to_manifest(first_, "stop", title_of(run) + " " + why);
        return result;
    }

    const LaunchOptions& options_;
    uint64_t repeats_;
    std::vector<std::string> passes_;
    off_t input_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
    Interruption interruption_;
    Run first_;
    std::shared_ptr<PlanLock> first_lock_;
};

}  // namespace

Finished launch_repeatedly(const LaunchOptions& options, Repetition repetition) {
    std::vector<std::string> passes;
    if (repetition.passes) passes = foresee(options.flags).passes;
    if (repetition.repeats == 1 && passes.empty()) return launch(options);
    return Runner(options, repetition.repeats, std::move(passes)).run_all();
}

}  // namespace perfregion
