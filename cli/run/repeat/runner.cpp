#include "cli/run/repeat/runner.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdio>

#include "cli/run/repeat/passes.hpp"
#include "cli/run/repeat/succession.hpp"
#include "common/base/files.hpp"
#include "common/recording/folder.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

class Runner {
public:
    Runner(const LaunchOptions& options, uint64_t repeats, std::vector<std::string> passes)
        : options_(options), repeats_(repeats), passes_(std::move(passes)) {}

    Finished run_all() {
        Finished result = run_first();
        for (size_t run = 0;;) {
            const std::string failure = succession_.failure_of(result);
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

    Finished start(size_t run, LaunchOptions options) {
        if (!passes_.empty()) options.flags[variable::kEvents] = passes_[run % pass_count()];
        show_progress(title_of(run));
        return launch(options, run == 0 ? &first_lock_ : nullptr);
    }

    Finished run_first() {
        LaunchOptions options = options_;
        options.notes.emplace_back("repeats", std::to_string(repeats_));
        for (const std::string& events : passes_) options.notes.emplace_back("pass", events);
        warn_of_piped_input(options);
        Finished finished = start(0, options);
        first_.id = finished.run;
        first_.directory = Path(finished.recording.native());
        return finished;
    }

    int run_later(size_t run) {
        LaunchOptions options = options_;
        options.flags[variable::kOutput] =
            fmt::format("{}/{}", first_.directory.view(), later_run_name(first_.id, run + 1).view());
        succession_.prepare_next();
        return start(run, options).wait_status;
    }

    Finished stop(const Finished& result, size_t run, const std::string& why) const {
        append_to_manifest(first_, "stop", title_of(run) + " " + why);
        return result;
    }

    const LaunchOptions& options_;
    uint64_t repeats_;
    std::vector<std::string> passes_;
    Succession succession_;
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
