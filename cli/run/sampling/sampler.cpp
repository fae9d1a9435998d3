#include "cli/run/sampling/sampler.hpp"

#include <fmt/format.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cmath>

#include "cli/run/launch.hpp"
#include "cli/run/library.hpp"
#include "common/base/files.hpp"
#include "common/base/installation.hpp"
#include "common/recording/hot_file.hpp"

namespace perfregion::sampling {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenSaves = 500ms;
constexpr auto kFirstCalm = 5ms;

std::string hot_file_name(uint64_t run) { return fmt::format("samples-{:x}{}", run, kHotSuffix); }

bool starts_a_thread(const Record& record) {
    return std::holds_alternative<Started>(record.what) || std::holds_alternative<Executed>(record.what);
}

}  // namespace

Sampler::Sampler(const SamplingPlan& plan, bool copies_stacks, const std::string& library)
    : plan_(plan),
      copies_stacks_(copies_stacks),
      cost_(measure_sample_cost(plan)),
      stop_signal_(eventfd(0, EFD_CLOEXEC)),
      thread_rings_(std::in_place, poller_),
      attribution_(CodeFiles(library, installed_libraries() / kPlannerName)),
      calm_needed_(kFirstCalm) {
    poller_.watch(stop_signal_.fd());
}

Sampler::~Sampler() {
    stop_working();
    // A later run's program must inherit the limit that we did.
    if (descriptor_limit_) setrlimit(RLIMIT_NOFILE, &*descriptor_limit_);
}

void Sampler::start(pid_t process, const Run& run) {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        descriptor_limit_ = limit;
        limit.rlim_cur = limit.rlim_max;  // each CPU and each thread takes some
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    inherited_.emplace(plan_, copies_stacks_, process, poller_);
    run_ = run.id;
    folder_ = run.directory.view();
    next_save_ = Clock::now() + kBetweenSaves / 4;
    try {
        worker_ = std::thread([this] { work(); });
    } catch (const std::system_error& error) {
        throw LaunchError(kLauncherFailed, fmt::format("--hot cannot start a thread: {}; check ulimit -u",
                                                       error_text(error.code().value())));
    }
}

void Sampler::stop_working() {
    if (!worker_.joinable()) return;
    is_stopping_ = true;
    eventfd_write(stop_signal_.fd(), 1);
    worker_.join();
}

void Sampler::work() {
    while (!is_stopping_) {
        const Clock::duration patience = std::min(avoid_sampling_twice(), save_if_due());
        for (const int descriptor : poller_.wait(std::chrono::ceil<std::chrono::milliseconds>(patience)))
            thread_rings_->finish(descriptor, waiting_, troubles_);
        catch_up();
    }
}

void Sampler::read_all() {
    const size_t old = waiting_.size();
    inherited_->read(waiting_, troubles_);
    if (troubles_.missed_changes || std::ranges::any_of(std::span(waiting_).subspan(old), starts_a_thread)) {
        // A new thread goes unsampled until we get here. So that this stays rare, each time doubles the wait.
        if (!inherited_->is_sampling()) calm_needed_ *= 2;
        inherited_->switch_sampling(true);
        last_new_thread_ = Clock::now();
    }
    thread_rings_->read(waiting_, troubles_);
}

void Sampler::apply_until(uint64_t time) {
    std::ranges::stable_sort(waiting_, {}, &Record::time);
    const auto later = std::ranges::upper_bound(waiting_, time, {}, &Record::time);
    for (const Record& record : std::span(waiting_.begin(), later)) attribution_.apply(record);
    waiting_.erase(waiting_.begin(), later);
    for (const RingOwnerPointer& ring : attribution_.take_retired()) thread_rings_->drop(*ring);
}

// Whatever led to a record was written before it, though perhaps to a ring that we had just read. After a
// second reading we have all of that.
void Sampler::catch_up() {
    read_all();
    if (waiting_.empty()) return;
    const uint64_t latest = std::ranges::max_element(waiting_, {}, &Record::time)->time;
    read_all();
    apply_until(latest);
}

// A thread with a ring is interrupted for our samples too, and those are thrown away, but for their
// stacks.
Sampler::Clock::duration Sampler::avoid_sampling_twice() {
    const bool is_worth_a_gap = !copies_stacks_ && !plan_.comes_in_bursts() && !troubles_.missed_changes;
    if (!is_worth_a_gap || !inherited_->is_sampling() || !attribution_.every_thread_has_a_ring())
        return kBetweenSaves;
    const Clock::duration left = last_new_thread_ + calm_needed_ - Clock::now();
    if (left > 0s) return left;
    if (std::ranges::any_of(waiting_, starts_a_thread)) return 0s;
    inherited_->switch_sampling(false);
    return kBetweenSaves;
}

Sampler::Clock::duration Sampler::save_if_due() {
    constexpr int kIdleForEachBusy = 50;
    const Clock::time_point start = Clock::now();
    if (start < next_save_) return std::min<Clock::duration>(next_save_ - start, kBetweenSaves);
    save();
    next_save_ = start + std::max<Clock::duration>(kBetweenSaves, kIdleForEachBusy * (Clock::now() - start));
    return kBetweenSaves;
}

void Sampler::save() {
    const Sums& sums = attribution_.sums();
    if (saved_version_ == sums.version() || run_recorded_in(folder_.c_str()) != run_) return;
    const auto cost = std::llround(static_cast<double>(cost_) * attribution_.interrupts_for_a_sample());
    const std::string path = folder_ / hot_file_name(run_);
    const std::string draft = path + kUnfinishedSuffix;
    save_error_ = append_all(sys::File(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | kOpenCautiously, 0666),
                             sums.text(plan_.name.view(), plan_.period(), cost));
    if (save_error_ == 0 && rename(draft.c_str(), path.c_str()) != 0) save_error_ = errno;
    if (save_error_ == 0) saved_version_ = sums.version();
    if (save_error_ != 0) unlink(draft.c_str());
}

void Sampler::finish() {
    stop_working();
    read_all();
    read_all();
    apply_until(UINT64_MAX);
    thread_rings_.reset();
    inherited_.reset();
    save();
}

std::vector<LaunchWarning> Sampler::save_in(const std::filesystem::path& recording) {
    folder_ = recording;
    if (access((folder_ / hot_file_name(run_)).c_str(), F_OK) != 0) saved_version_.reset();
    save();
    std::vector<LaunchWarning> warnings;
    if (save_error_ != 0) {
        warnings.push_back({"not-saved", fmt::format("the latest samples could not be written: {}; free some "
                                                     "space, or choose another folder with -o",
                                                     error_text(save_error_))});
    }
    if (troubles_.was_throttled) warnings.push_back({kSamplingWarning, kThrottled});
    if (troubles_.missed_changes) {
        warnings.push_back(
            {kSamplingWarning,
             "the program mapped code or started threads faster than the launcher could follow, "
             "so some samples may have no function; leave the launcher a free CPU"});
    }
    if (troubles_.ring_error != 0) {
        warnings.push_back(
            {kSamplingWarning,
             fmt::format("some threads' samples may be missing, as the launcher could not take "
                         "their rings: {}; raise ulimit -n and ulimit -l",
                         error_text(troubles_.ring_error))});
    }
    return warnings;
}

}  // namespace perfregion::sampling
