// Wall time, in ticks that the reader of the recording converts.
#pragma once
#include <cstdint>
#include <ctime>

#include "common/base/sys.hpp"
#include "common/recording/layout.hpp"

namespace perfregion::clock {

// Straight from the kernel: the vDSO takes a varying number of instructions.
[[gnu::always_inline]] inline uint64_t nanoseconds(clockid_t id = CLOCK_MONOTONIC_RAW) {
    timespec now;  // NOLINT(cppcoreguidelines-pro-type-member-init): the kernel fills it
    sys::call(SYS_clock_gettime, id, &now);
    return static_cast<uint64_t>(now.tv_sec) * 1000000000 + static_cast<uint64_t>(now.tv_nsec);
}

struct Instant {
    uint64_t ticks;
    uint64_t nanoseconds;
};

class Clock {
public:
    // Chooses the source, and starts to measure its rate.
    void start();

    // Whether ticks come from the CPU. If not, they are the kernel's nanoseconds.
    bool is_cpu_clock() const { return from_cpu_; }
    [[gnu::always_inline]] uint64_t ticks() const { return from_cpu_ ? arch::ticks() : nanoseconds(); }
    // Since start(). Waits, if need be, until that is long enough to be precise.
    layout::ClockRate measure_rate();
    // By the rate last measured.
    uint64_t to_nanoseconds(uint64_t ticks) const {
        return static_cast<uint64_t>(static_cast<unsigned __int128>(ticks) * scale_ >> kScaleBits);
    }

private:
    Instant instant() const;

    static constexpr unsigned kScaleBits = 32;
    uint64_t scale_;
    bool from_cpu_;
    Instant started_;
};

}  // namespace perfregion::clock
