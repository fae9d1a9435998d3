// The launcher's part of a recording: the folders, the plan, its warnings and how the program ended.
#pragma once
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/run/plan_lock.hpp"
#include "cli/run/program.hpp"
#include "common/base/sys.hpp"
#include "common/recording/live.hpp"
#include "common/recording/run.hpp"
#include "events/plan.hpp"

namespace perfregion {

class Recorder {
public:
    // Claims the folder, or throws a LaunchError and leaves it as it was. A rank claims a folder in it.
    Recorder(std::string_view output, std::optional<Rank> rank, const std::vector<std::string>& command,
             const CounterPlan& plan, std::vector<LaunchWarning> warnings);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    // Unless finished, brings the earlier recording back; but a job that others have joined stays.
    ~Recorder();

    const Run& run() const { return run_; }
    // The recording counts as running for as long as anyone has this.
    std::shared_ptr<PlanLock> plan_lock() const { return plan_lock_; }

    // Whether the run's directory is a rank's folder in a job's recording.
    bool is_in_job() const { return !rank_folder_.empty(); }

    // Returns where the recording is: another run may have taken its folder meanwhile.
    std::filesystem::path finish(int wait_status);

    void note(std::string_view key, std::string_view value) const { append_to_manifest(run_, key, value); }
    void warn(const LaunchWarning& warning) const;
    // False once the manifest had to be made anew, without what the program's processes wrote in it.
    bool has_first_manifest() const { return has_first_manifest_; }

private:
    void make_live_folder();
    void release_live_folder(Leftovers leftovers);
    Problem claim();
    void find_recording();
    bool follow_recording_out_of_root();
    void record_ending(int wait_status) const;

    Run run_;
    Path asked_;
    std::string rank_folder_;  // within the recording, starting with a slash
    std::string command_;
    const CounterPlan& plan_;
    std::vector<LaunchWarning> warnings_;
    std::optional<sys::File> live_lock_;
    std::optional<sys::File> folder_;
    std::shared_ptr<PlanLock> plan_lock_;
    uint64_t displaced_ = 0;
    bool has_first_manifest_ = true;
    bool finished_ = false;
};

}  // namespace perfregion
