// A thread's own time, which passes only as its instructions retire.
#pragma once
#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>

class Clock {
public:
    bool running() const { return running_; }
    uint64_t nanoseconds() const { return start_.nanoseconds + elapsed_; }
    uint64_t ticks() const {
        return start_.ticks + static_cast<uint64_t>(static_cast<double>(elapsed_) * ticks_per_nanosecond());
    }

    void advance(uint64_t nanoseconds) { elapsed_ += running_ ? nanoseconds : 0; }

    // While it is not running, the thread sees real time.
    void set_running(bool running) {
        if (running != running_) catch_up();
        running_ = running;
    }

    void catch_up() {
        const Instant reached{ticks(), nanoseconds()};
        // Trapped instructions can put us ahead of real time, and no clock may run backwards.
        start_ = real_time();
        while (start_.ticks < reached.ticks || start_.nanoseconds < reached.nanoseconds) start_ = real_time();
        elapsed_ = 0;
    }

private:
    struct Instant {
        uint64_t ticks;
        uint64_t nanoseconds;
    };

    // The tightest of a few tries, since any one may be interrupted.
    static Instant real_time() {
        Instant best{};
        uint64_t tightest = UINT64_MAX;
        for (int attempt = 0; attempt < 4; ++attempt) {
            timespec now{};
            const uint64_t before = __builtin_ia32_rdtsc();
            clock_gettime(CLOCK_MONOTONIC_RAW, &now);
            const uint64_t span = __builtin_ia32_rdtsc() - before;
            if (span >= tightest) continue;
            tightest = span;
            best = {before + span / 2, now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec};
        }
        return best;
    }

    static double ticks_per_nanosecond() {
        static const double rate = [] {
            const Instant first = real_time();
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
            const Instant last = real_time();
            return static_cast<double>(last.ticks - first.ticks) /
                   static_cast<double>(last.nanoseconds - first.nanoseconds);
        }();
        return rate;
    }

    Instant start_{};
    uint64_t elapsed_ = 0;
    bool running_ = false;
};
