#include "preload/counters/clock.hpp"

#include <string_view>

#include "common/base/files.hpp"

namespace perfregion::clock {
namespace {

// The kernel withdraws a source that it finds unstable. Without sysfs there is no telling.
bool cpu_clock_is_stable() {
    char buffer[256];
    const std::string_view sources =
        read_small_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", buffer);
    return sources.find(arch::kClockSource) != std::string_view::npos;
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
        if (span < tightest) tightest = span, best = {before + span / 2, now};
    }
    return best;
}

layout::ClockRate Clock::measure_rate() {
    if (!from_cpu_) return scale_ = 1UL << kScaleBits, layout::ClockRate{1, 1};
    constexpr uint64_t kShortestSpan = 300000;
    Instant now = instant();
    while (now.nanoseconds - started_.nanoseconds < kShortestSpan) now = instant();
    const layout::ClockRate rate{now.ticks - started_.ticks, now.nanoseconds - started_.nanoseconds};
    scale_ = static_cast<uint64_t>((static_cast<unsigned __int128>(rate.nanoseconds) << kScaleBits) /
                                   (rate.ticks | 1));
    return rate;
}

}  // namespace perfregion::clock
