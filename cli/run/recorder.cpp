#include "cli/run/recorder.hpp"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "cli/recording/collect.hpp"
#include "cli/run/launch.hpp"
#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/job.hpp"

namespace perfregion {
namespace {

constexpr int kAttempts = 64;

bool has_roomy_tmpfs() {
    constexpr uint64_t kLeastFreeBytes = 16 << 20;
    struct statfs mount {};
    if (statfs(kLiveRoot, &mount) != 0 || mount.f_type != TMPFS_MAGIC) return false;
    return mount.f_blocks == 0 || mount.f_bavail * mount.f_bsize >= kLeastFreeBytes;  // 0: no limit
}

// The umask has no say.
bool make_folder(const char* path, mode_t mode) { return mkdir(path, 0700) == 0 && chmod(path, mode) == 0; }

template <class Record>
void append_padded(std::string& bytes, const Record& record) {
    bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
    bytes.resize((bytes.size() + layout::kAlignment - 1) / layout::kAlignment * layout::kAlignment);
}

// A process file without regions, so that the events and the mode are known where no marker is reached.
int write_plan(const Run& run, const CounterPlan& plan, std::shared_ptr<PlanLock>& lock) {
    std::string records;
    for (const layout::EventRecord& event : std::span(plan.events, plan.event_count))
        append_padded(records, event);
    layout::ProcessHeader header{};
    header.magic = layout::kMagic;
    header.format = layout::kFormat;
    header.first_record = sizeof header;
    header.run = run.id;
    header.used = sizeof header + records.size();
    header.columns = plan.columns;
    header.groups = plan.group_count;
    header.mode = plan.mode;
    header.all_threads = plan.all_threads ? 1 : 0;
    std::string bytes;
    append_padded(bytes, header);

    const std::string path = fmt::format("{}/{}", run.directory.view(), plan_file_name(run.id).view());
    const std::string unfinished = path + kUnfinishedSuffix;
    const int error =
        append_all(sys::File(unfinished.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666), bytes + records);
    if (error != 0) return error;
    lock = std::make_shared<PlanLock>(unfinished.c_str());
    return rename(unfinished.c_str(), path.c_str()) == 0 ? 0 : errno;
}

}  // namespace

Recorder::Recorder(std::string_view output, std::optional<Rank> rank, const std::vector<std::string>& command,
                   const CounterPlan& plan, std::vector<LaunchWarning> warnings)
    : plan_(plan), warnings_(std::move(warnings)) {
    for (const std::string& argument : command) command_ += argument + '\0';
    // Of runs that start together, one that finds a later one there already begins again.
    for (int attempt = 1;; ++attempt) {
        Problem problem = begin_run(output, run_);
        if (!problem.empty()) throw LaunchError(kLauncherFailed, problem.c_str());
        make_live_folder();
        asked_ = run_.directory;
        run_.rank = rank;
        displaced_ = run_recorded_in(asked_.c_str());
        problem = join_job(run_, command_);
        rank_folder_ = after_chars(run_.directory.view(), asked_.view().size());
        if (problem.empty()) problem = claim();
        if (problem.empty()) {
            folder_.emplace(run_.directory.c_str(), kOpenFolder);
            return;
        }
        release_live_folder(Leftovers::discard);
        withdraw_claim(run_, displaced_);
        if (rank || attempt == kAttempts || run_recorded_in(run_.directory.c_str()) <= run_.id) {
            throw LaunchError(kLauncherFailed, problem.c_str());
        }
    }
}

Recorder::~Recorder() {
    if (finished_) return;
    release_live_folder(Leftovers::discard);
    if (is_in_job()) {
        note("exit_code", std::to_string(kCannotRun));
    } else {
        withdraw_claim(run_, displaced_);
    }
}

// Root's children may drop privileges. They get in by knowing the name, which no listing shows.
void Recorder::make_live_folder() {
    uint64_t secret = 0;
    if (!has_roomy_tmpfs() || getrandom(&secret, sizeof secret, GRND_NONBLOCK) != sizeof secret) return;
    const bool is_root = geteuid() == 0;
    const auto parent = live_parent_of(run_.id);
    const Path live(parent, '/', Hex{secret});
    if (!make_folder(parent.c_str(), is_root ? 0711 : 0700)) return;
    if (!make_folder(live.c_str(), is_root ? 01733 : 0700)) {
        rmdir(parent.c_str());
        return;
    }
    run_.live = live;
    flock(live_lock_.emplace(live.c_str(), kOpenFolder).fd(), LOCK_SH);
}

void Recorder::release_live_folder(Leftovers leftovers) {
    // The witness has inherited the descriptor, so closing it is not enough.
    if (live_lock_) flock(live_lock_->fd(), LOCK_UN);
    live_lock_.reset();
    remove_live_folder({run_.id, Text<128>(run_.live), geteuid()}, leftovers);
}

Problem Recorder::claim() {
    if (const Problem problem = claim_directory(run_, command_); !problem.empty()) return problem;
    if (const int error = write_plan(run_, plan_, plan_lock_); error != 0) {
        return Problem("cannot write to ", in_quotes(run_.directory.view()), ": ", error_text(error),
                       "; free some space, or choose another folder with -o");
    }
    has_first_manifest_ = !finished_;
    for (const LaunchWarning& warning : warnings_) warn(warning);
    return {};
}

void Recorder::warn(const LaunchWarning& warning) const {
    note("warning", warning.kind + ' ' + warning.message);
}

// The program may have removed the folder, or later runs may have rotated it. The totals are still live.
void Recorder::find_recording() {
    const auto is_in = [&](const Path& directory) {
        run_.directory = Path(directory, rank_folder_);
        return run_recorded_in(run_.directory.c_str()) == run_.id;
    };
    if (is_in(asked_) || (!is_in_job() && run_recorded_in(asked_.c_str()) == 0 && claim().empty())) return;
    Path found(asked_, kOldSuffix);
    if (!is_in(found)) {
        rank_folder_.clear();
        run_.directory = found = Path(asked_, '.', Hex{run_.id});
        claim();
    }
    warn(
        {"moved", fmt::format("'{}' was taken over while the program ran, so this recording is in '{}'; give "
                              "runs that overlap a folder each with -o",
                              asked_.view(), found.view())});
}

// A program that calls pivot_root in our mount namespace changes our root too. Paths then lead into its new
// root, so we go by descriptors.
bool Recorder::follow_recording_out_of_root() {
    if (root_identity() == run_.root || !folder_ || fchdir(folder_->fd()) != 0) return false;
    run_.directory = Path(".");
    rank_folder_.clear();
    if (!live_lock_) return true;
    collect_files(*live_lock_, *folder_, run_.id);
    const sys::File tmpfs = open_in(live_lock_->fd(), "../..", kOpenFolder);
    const std::filesystem::path live = std::filesystem::path(run_.live.view()).lexically_relative(kLiveRoot);
    unlinkat(tmpfs.fd(), live.c_str(), AT_REMOVEDIR);
    unlinkat(tmpfs.fd(), live.parent_path().c_str(), AT_REMOVEDIR);
    return true;
}

void Recorder::record_ending(int wait_status) const {
    if (WIFSIGNALED(wait_status)) {
        append_to_manifest(run_, "exit_signal", std::to_string(WTERMSIG(wait_status)));
    } else {
        append_to_manifest(run_, "exit_code", std::to_string(WEXITSTATUS(wait_status)));
    }
    if (const int error = collect_live_files(run_.directory.view()); error != 0) {
        warn({"not-saved", fmt::format("the counts could not be moved out of {}, which a reboot empties: {}; "
                                       "once there is room, perfregion report moves them",
                                       run_.live.view(), error_text(error))});
    }
}

std::filesystem::path Recorder::finish(int wait_status) {
    finished_ = true;
    const bool lost_root = follow_recording_out_of_root();
    // A run that starts just now may take the folder between these steps.
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        if (!lost_root) find_recording();
        record_ending(wait_status);
        if (run_recorded_in(run_.directory.c_str()) == run_.id) break;
    }
    release_live_folder(Leftovers::keep);
    return run_.directory.view();
}

}  // namespace perfregion
