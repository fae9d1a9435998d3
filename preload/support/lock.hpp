// For rare work only. Signals wait while a lock is held, so that a handler's marker cannot deadlock.
#pragma once
#include <linux/futex.h>

#include <atomic>
#include <csignal>
#include <cstdint>

#include "common/base/sys.hpp"

namespace perfregion {

// All zeros is unlocked.
class Lock {
public:
    class Held {
    public:
        explicit Held(Lock& lock) : lock_(lock) {
            sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &kDeferrable, &mask_, sizeof mask_);
            uint32_t expected = kFree;
            if (lock_.state_.compare_exchange_strong(expected, kTaken)) return;
            while (lock_.state_.exchange(kContended) != kFree) {
                sys::call(SYS_futex, &lock_.state_, FUTEX_WAIT_PRIVATE, kContended, nullptr);
            }
        }
        Held(const Held&) = delete;
        Held& operator=(const Held&) = delete;
        ~Held() {
            if (lock_.state_.exchange(kFree) == kContended) {
                sys::call(SYS_futex, &lock_.state_, FUTEX_WAKE_PRIVATE, 1);
            }
            sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &mask_, nullptr, sizeof mask_);
        }

    private:
        // The kernel resets the handler of a fault or a trap that finds its signal blocked.
        static constexpr uint64_t kDeferrable =
            ~(1UL << (SIGSEGV - 1) | 1UL << (SIGBUS - 1) | 1UL << (SIGILL - 1) | 1UL << (SIGTRAP - 1) |
              1UL << (SIGSYS - 1));
        Lock& lock_;
        uint64_t mask_ = 0;
    };

private:
    static constexpr uint32_t kFree = 0;
    static constexpr uint32_t kTaken = 1;
    static constexpr uint32_t kContended = 2;
    std::atomic<uint32_t> state_;
};

}  // namespace perfregion
