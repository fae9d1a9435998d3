// Moves finished processes' files out of the live folder while the program runs, so that they do not fill
// tmpfs.
#pragma once
#include <atomic>
#include <chrono>
#include <future>

#include "common/recording/run.hpp"

namespace perfregion {

class Sweeper {
public:
    explicit Sweeper(const Run& run) : run_(run) {}

    // Returns how soon to call it again. The copying has a thread, so that signals are passed on meanwhile.
    std::chrono::nanoseconds tick();

    // Waits for the sweep that is under way. Returns whether any may have moved a file.
    bool finish();

private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds kPeriod{100};

    void sweep();

    const Run& run_;
    Clock::time_point next_ = Clock::now() + kPeriod;
    std::atomic<Clock::duration> last_took_{};
    bool has_swept_ = false;
    std::future<void> sweep_;
};

}  // namespace perfregion
