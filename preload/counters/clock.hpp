// Wall time, in ticks that the reader of the recording converts.
#pragma once
#include <cstdint>
#include <ctime>

#include "common/base/sys.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

// A scale is a factor with 32 bits of fraction.
inline constexpr uint64_t kUnitScale = 1UL << 32;

[[gnu::always_inline]] inline uint64_t scaled(uint64_t value, uint64_t scale) {
    return static_cast<uint64_t>(static_cast<unsigned __int128>(value) * scale / kUnitScale);
}

inline uint64_t multiplied(uint64_t value, uint64_t numerator, uint64_t denominator) {
    return static_cast<uint64_t>(static_cast<unsigned __int128>(value) * numerator / denominator);
}

// `later - earlier`, or 0 if that is negative.
[[gnu::always_inline]] inline uint64_t excess(uint64_t later, uint64_t earlier) {
    return static_cast<uint64_t>(arch::larger(static_cast<int64_t>(later - earlier), 0));
}

}  // namespace perfregion

namespace perfregion::clock {

// Straight from the kernel: the vDSO takes a varying number of instructions.
[[gnu::always_inline]] inline uint64_t nanoseconds(clockid_t id = CLOCK_MONOTONIC_RAW) {
    timespec now{};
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
    // False if a seccomp filter keeps us from the kernel's clock, and we cannot do without.
    bool works() const { return !sys::forbidden[SYS_clock_gettime] || (from_cpu_ && scale() != 0); }
    [[gnu::always_inline]] uint64_t ticks() const { return from_cpu_ ? arch::ticks() : nanoseconds(); }
    // Since start(). Waits, if need be, until that is long enough to be precise.
    layout::ClockRate measure_rate();
    // Nanoseconds for a tick, by the rate last measured. Any thread may measure it again.
    uint64_t scale() const { return __atomic_load_n(&scale_, __ATOMIC_RELAXED); }
    uint64_t to_nanoseconds(uint64_t ticks) const { return scaled(ticks, scale()); }
    uint64_t to_ticks(uint64_t nanoseconds) const { return multiplied(nanoseconds, kUnitScale, scale() | 1); }

private:
    Instant instant() const;

    uint64_t scale_;
    bool from_cpu_;
    Instant started_;
};

}  // namespace perfregion::clock
