// For rare work only. Signals wait while a lock is held, so that a handler's marker cannot deadlock.
#pragma once
#include <linux/futex.h>

#include <atomic>
#include <cstdint>
#include <ctime>

#include "common/base/sys.hpp"
#include "preload/support/signals.hpp"

namespace perfregion {

// All zeros is unlocked.
class Lock {
public:
    class Held {
    public:
        explicit Held(Lock& lock) : lock_(lock) {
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
        }

    private:
        // The holder may have lost the right to wake us.
        static constexpr timespec kPatience{0, 50'000'000};
        Lock& lock_;
        SignalsDeferred signals_;
    };

private:
    static constexpr uint32_t kFree = 0;
    static constexpr uint32_t kTaken = 1;
    static constexpr uint32_t kContended = 2;
    std::atomic<uint32_t> state_;
};

}  // namespace perfregion
