// Signals wait while we hold a lock or run on a stack of our own.
#pragma once
#include <csignal>
#include <cstdint>
#include <optional>

#include "common/base/sys.hpp"
#include "preload/support/muting.hpp"

namespace perfregion {

class SignalsDeferred {
public:
    SignalsDeferred()
        : blocked_(sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &kDeferrable, &mask_, sizeof mask_) == 0) {
        // Where a seccomp filter forbids that, a handler's markers are turned away.
        if (!blocked_) muted_.emplace();
    }
    SignalsDeferred(const SignalsDeferred&) = delete;
    SignalsDeferred& operator=(const SignalsDeferred&) = delete;
    ~SignalsDeferred() { set_mask(SIG_SETMASK, mask_); }

    template <class Work>
    void allow_during(Work work) const {
        set_mask(SIG_SETMASK, mask_);
        work();
        set_mask(SIG_BLOCK, kDeferrable);
    }

private:
    // Even if another thread's filter has forbidden it meanwhile.
    void set_mask(int how, const uint64_t& mask) const {
        if (blocked_) arch::system_call(SYS_rt_sigprocmask, how, sys::word(&mask), 0, sizeof mask, 0, 0);
    }

    // The kernel resets the handler of a fault or a trap that finds its signal blocked.
    static constexpr uint64_t kDeferrable =
        ~(1UL << (SIGSEGV - 1) | 1UL << (SIGBUS - 1) | 1UL << (SIGILL - 1) | 1UL << (SIGTRAP - 1) |
          1UL << (SIGSYS - 1));
    uint64_t mask_ = 0;
    bool blocked_;
    std::optional<Muted> muted_;
};

}  // namespace perfregion
