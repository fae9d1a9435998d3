// What the model needs of Linux 5.6 and later, for C libraries and kernel headers that are older.
#pragma once
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

inline constexpr uint64_t kFormatLost = 1U << 4;  // PERF_FORMAT_LOST

// The first byte of PTRACE_GET_SYSCALL_INFO's answer tells the kind of stop.
inline bool is_entering_syscall(pid_t thread) {
    constexpr long kGetSyscallInfo = 0x420e;
    constexpr uint8_t kEntry = 1;
    uint8_t stop = 0;
    syscall(SYS_ptrace, kGetSyscallInfo, thread, sizeof stop, &stop);
    return stop == kEntry;
}
