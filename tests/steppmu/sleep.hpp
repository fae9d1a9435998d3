// Tells whether a system call put its thread to sleep.
#pragma once
#include <algorithm>
#include <optional>
#include <utility>

#include "tests/steppmu/tracee.hpp"

class SleepWatch {
public:
    void enter(const Tracee& tracee, const user_regs_struct& call) {
        if (may_wait(tracee, call)) switches_before_ = tracee.voluntary_switches();
    }

    // The stop at the call's exit is itself one switch.
    bool slept(const Tracee& tracee) {
        const auto before = std::exchange(switches_before_, std::nullopt);
        return before && tracee.voluntary_switches() - *before > 1;
    }

private:
    // Any call may sleep on a lock in the kernel. Leaving those out keeps the model repeatable.
    static bool may_wait(const Tracee& tracee, const user_regs_struct& call) {
        static constexpr uint64_t kCalls[] = {
            SYS_nanosleep,   SYS_clock_nanosleep, SYS_restart_syscall, SYS_wait4,         SYS_waitid,
            SYS_poll,        SYS_ppoll,           SYS_select,          SYS_pselect6,      SYS_epoll_wait,
            SYS_epoll_pwait, SYS_epoll_pwait2,    SYS_pause,           SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
            SYS_futex,       SYS_readv,           SYS_write,           SYS_writev,        SYS_accept,
            SYS_accept4,     SYS_connect,         SYS_recvfrom,        SYS_recvmsg,       SYS_sendto,
            SYS_sendmsg,     SYS_flock,           SYS_semop,           SYS_semtimedop,    SYS_msgrcv};
        if (call.orig_rax == SYS_read) return !tracee.is_event(static_cast<int>(call.rdi));
        return std::ranges::count(kCalls, call.orig_rax) != 0;
    }

    std::optional<uint64_t> switches_before_;
};
