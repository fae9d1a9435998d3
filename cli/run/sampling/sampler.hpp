// The launcher's part of --hot: a thread that drains all rings and keeps a hot file up to date.
// docs/internals/architecture.md has the design.
#pragma once
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>

#include "cli/run/program.hpp"
#include "cli/run/sampling/attribution.hpp"
#include "cli/run/sampling/inherited.hpp"
#include "cli/run/sampling/thread_rings.hpp"
#include "common/recording/run.hpp"

namespace perfregion::sampling {

class Sampler {
public:
    // Both throw a LaunchError.
    Sampler(const SamplingPlan& plan, bool copies_stacks, const std::string& library);
    // `process` is our child, and is just about to exec. Signals are blocked.
    void start(pid_t process, const Run& run);
    Sampler(const Sampler&) = delete;
    Sampler& operator=(const Sampler&) = delete;
    ~Sampler();

    // For variable::kSampler.
    Text<64> address() const { return text_of(thread_rings_->address()); }

    // Once the process has been waited for. Threads that outlive it then drain their own rings.
    void finish();
    // Writes the file again if the recording has moved. Returns all warnings.
    std::vector<LaunchWarning> save_in(const std::filesystem::path& recording);
    StackCounts take_stacks() { return attribution_.take_stacks(); }

private:
    using Clock = std::chrono::steady_clock;

    void work();
    void stop_working();
    void read_all();
    void apply_until(uint64_t time);
    void catch_up();
    // Returns how soon it must be called again.
    Clock::duration avoid_sampling_twice();
    Clock::duration save_if_due();
    void save();

    const SamplingPlan& plan_;
    bool copies_stacks_;
    uint64_t cost_;
    Poller poller_;
    sys::File stop_signal_;
    std::optional<ThreadRings> thread_rings_;
    std::optional<InheritedEvents> inherited_;
    Attribution attribution_;
    Records waiting_;
    Troubles troubles_;

    Clock::time_point last_new_thread_;
    Clock::duration calm_needed_;

    uint64_t run_ = 0;
    std::filesystem::path folder_;
    Clock::time_point next_save_;
    std::optional<uint64_t> saved_version_;
    int save_error_ = 0;

    std::optional<rlimit> descriptor_limit_;  // as it was before
    std::atomic<bool> is_stopping_ = false;
    std::thread worker_;
};

}  // namespace perfregion::sampling
