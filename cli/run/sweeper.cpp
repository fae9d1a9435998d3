#include "cli/run/sweeper.hpp"

#include <system_error>

#include "cli/recording/collect.hpp"
#include "common/base/files.hpp"

namespace perfregion {
namespace {

// A few files stay, where they survive a program that empties its working directory.
bool holds_much(const Path& live) {
    constexpr uint64_t kMuch = 2 << 20;
    const sys::File folder(live.c_str(), kOpenFolder);
    uint64_t bytes = 0;
    for_each_entry(folder, [&](const char* name) {
        struct stat status {};
        if (bytes < kMuch && fstatat(folder.fd(), name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            bytes += status.st_size;
    });
    return bytes >= kMuch;
}

}  // namespace

void Sweeper::sweep() {
    const Clock::time_point start = Clock::now();
    if (run_recorded_in(run_.directory.c_str()) == run_.id) collect_live_files(run_.directory.view());
    last_took_ = Clock::now() - start;
}

std::chrono::nanoseconds Sweeper::tick() {
    constexpr int kRestForEachWork = 4;
    const Clock::time_point now = Clock::now();
    if (now < next_) return next_ - now;
    next_ = now + std::max<Clock::duration>(kPeriod, kRestForEachWork * last_took_.load());
    const bool is_busy =
        sweep_.valid() && sweep_.wait_for(Clock::duration::zero()) != std::future_status::ready;
    if (is_busy || !holds_much(run_.live)) return next_ - now;
    has_swept_ = true;
    try {
        sweep_ = std::async(std::launch::async, &Sweeper::sweep, this);
    } catch (const std::system_error&) {
        sweep();
    }
    return next_ - now;
}

bool Sweeper::finish() {
    if (sweep_.valid()) sweep_.wait();
    return has_swept_;
}

}  // namespace perfregion
