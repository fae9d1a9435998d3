// For rare work only. Signals wait while a lock is held, so that a handler's marker cannot deadlock.
#pragma once
#include <linux/futex.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <optional>

#include "common/base/sys.hpp"
#include "preload/support/muting.hpp"

namespace perfregion {

// All zeros is unlocked.
class Lock {
public:
    class Held {
    public:
        explicit Held(Lock& lock) : lock_(lock) {
            blocked_ = sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &kDeferrable, &mask_, sizeof mask_) == 0;
            // Where a seccomp filter forbids that, a handler's markers are turned away.
            if (!blocked_) muted_.emplace();
            uint32_t expected = kFree;
            if (lock_.state_.compare_exchange_strong(expected, kTaken)) return;
            while (lock_.state_.exchange(kContended) != kFree) {
                sys::call(SYS_futex, &lock_.state_, FUTEX_WAIT_PRIVATE, kContended, &kPatience);
            }
        }
        Held(const Held&) = delete;
        Held& operator=(const Held&) = delete;
        ~Held() {
            if (lock_.state_.exchange(kFree) == kContended) {
                sys::call(SYS_futex, &lock_.state_, FUTEX_WAKE_PRIVATE, 1);
            }
            // Even if another thread's filter has forbidden it meanwhile.
            if (blocked_)
                arch::system_call(SYS_rt_sigprocmask, SIG_SETMASK, sys::word(&mask_), 0, sizeof mask_, 0, 0);
        }

    private:
        // The kernel resets the handler of a fault or a trap that finds its signal blocked.
        static constexpr uint64_t kDeferrable =
            ~(1UL << (SIGSEGV - 1) | 1UL << (SIGBUS - 1) | 1UL << (SIGILL - 1) | 1UL << (SIGTRAP - 1) |
              1UL << (SIGSYS - 1));
        // The holder may have lost the right to wake us.
        static constexpr timespec kPatience{0, 50'000'000};
        Lock& lock_;
        bool blocked_;
        std::optional<Muted> muted_;
        uint64_t mask_ = 0;
    };

private:
    static constexpr uint32_t kFree = 0;
    static constexpr uint32_t kTaken = 1;
    static constexpr uint32_t kContended = 2;
    std::atomic<uint32_t> state_;
};

}  // namespace perfregion
