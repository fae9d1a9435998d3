// The probe's own clock, which owes nothing to the library.
#pragma once
#include <cstdint>
#include <ctime>

#include "common/arch/arch.hpp"

namespace perfregion::probe {

[[gnu::always_inline]] inline uint64_t now() {
    arch::fence();
    const uint64_t ticks = arch::ticks();
    arch::fence();
    return ticks;
}

struct Instant {
    uint64_t ticks, nanoseconds;
};

// Both clocks at once: the tightest of a few tries.
inline Instant instant() {
    Instant best{};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        timespec time{};
        const uint64_t before = now();
        clock_gettime(CLOCK_MONOTONIC_RAW, &time);
        const uint64_t width = now() - before;
        if (width >= tightest) continue;
        tightest = width;
        best = {before + width / 2, static_cast<uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec)};
    }
    return best;
}

inline double nanoseconds_per_tick_since(const Instant& start) {
    const Instant stop = instant();
    return static_cast<double>(stop.nanoseconds - start.nanoseconds) /
           static_cast<double>(stop.ticks - start.ticks);
}

}  // namespace perfregion::probe
