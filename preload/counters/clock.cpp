#include "preload/counters/clock.hpp"

#include <algorithm>
#include <string_view>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"

namespace perfregion::clock {
namespace {

// The kernel withdraws a source that it finds unstable. Without sysfs there is no telling.
bool cpu_clock_is_stable() {
    char buffer[256];
    std::string_view sources =
        read_small_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", buffer);
    while (!sources.empty()) {
        if (trimmed(take_field(sources, ' ')) == arch::kClockSource) return true;
    }
    return false;
}

}  // namespace

void Clock::start() {
    from_cpu_ = cpu_clock_is_stable();
    started_ = instant();
}

// The tightest of a few tries, since any one may be interrupted.
Instant Clock::instant() const {
    Instant best{};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const uint64_t before = ticks();
        const uint64_t now = nanoseconds();
        const uint64_t span = ticks() - before;
        if (span >= tightest) continue;
        tightest = span;
        best = {before + span / 2, now};
    }
    return best;
}

layout::ClockRate Clock::measure_rate() {
    if (!from_cpu_) {
        scale_ = kUnitScale;
        return {1, 1};
    }
    constexpr uint64_t kShortestSpan = 300000;
    Instant now = instant();
    const auto is_forbidden = [] { return sys::forbidden[SYS_clock_gettime]; };
    while (now.nanoseconds - started_.nanoseconds < kShortestSpan && !is_forbidden()) now = instant();
    if (is_forbidden()) return {kUnitScale, this->scale()};
    const layout::ClockRate rate{now.ticks - started_.ticks, now.nanoseconds - started_.nanoseconds};
    const uint64_t scale = multiplied(rate.nanoseconds, kUnitScale, rate.ticks | 1);
    // A longer span only refines the rate, unless the machine was suspended in it.
    const uint64_t before = this->scale();
    if (before == 0 || std::max(scale, before) - std::min(scale, before) < before / 100)
        __atomic_store_n(&scale_, scale, __ATOMIC_RELAXED);
    return rate;
}

}  // namespace perfregion::clock
