// The exports that stand in front of the calls by which a process confines itself.
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

#include "preload/bracket/settling.hpp"
#include "preload/entry/next.hpp"
#include "preload/process/process.hpp"
#include "preload/threads/confinement.hpp"

namespace perfregion {
namespace {

constexpr long kLandlockRestrictSelf = 446;  // older headers lack it

constinit Next<int(int, ...)> next_prctl("prctl");
constinit Next<long(long, ...)> next_syscall("syscall");
constinit Next<int(const char*)> next_chroot("chroot");
constinit Next<int(const char*, const char*)> next_pivot_root("pivot_root");
constinit Next<int(uid_t)> next_setuid("setuid");
constinit Next<int(uid_t)> next_seteuid("seteuid");
constinit Next<int(uid_t, uid_t)> next_setreuid("setreuid");
constinit Next<int(uid_t, uid_t, uid_t)> next_setresuid("setresuid");
constinit Next<int(int, const rlimit*)> next_setrlimit("setrlimit");
constinit Next<int(pid_t, int, const rlimit*, rlimit*)> next_prlimit("prlimit");

// Now, since these are called between fork and exec, where dlsym is not safe.
[[gnu::constructor]] void find_confining_calls() {
    const Muted muted;
    next_prctl.find();
    next_syscall.find();
    next_chroot.find();
    next_pivot_root.find();
    next_setuid.find();
    next_seteuid.find();
    next_setreuid.find();
    next_setresuid.find();
    next_setrlimit.find();
    next_prlimit.find();
}

// Under a launcher, the live folder lets every user in.
void before_becoming(uid_t user) {
    const bool stays = user == static_cast<uid_t>(-1) || user == sys::call(SYS_geteuid);
    if (!stays && setup.run.live.empty()) prepare_for_confinement();
}

void before_limiting(int resource, const rlimit* limit) {
    constexpr rlim_t kFewDescriptors = 64;
    constexpr rlim_t kSmallFile = 1 << 20;
    if (limit == nullptr) return;
    if ((resource == RLIMIT_NOFILE && limit->rlim_cur < kFewDescriptors) ||
        (resource == RLIMIT_FSIZE && limit->rlim_cur < kSmallFile)) {
        prepare_for_confinement();
    }
}

// `program` is null for strict mode.
template <class Install>
long install_filter(const sock_fprog* program, Install install) {
    if (program != nullptr && (program->filter == nullptr || program->len == 0)) return install();
    NewFilter filter;
    prepare_for_filter(program != nullptr ? std::span<const sock_filter>(program->filter, program->len)
                                          : std::span<const sock_filter>(),
                       filter);
    const long result = install();
    if (result == -1) filter.withdraw();
    return result;
}

template <class Call>
long watch_prctl(long option, uintptr_t mode, uintptr_t program, Call call) {
    if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT) return install_filter(nullptr, call);
    if (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_FILTER && program != 0)
        return install_filter(reinterpret_cast<const sock_fprog*>(program), call);
    const long result = call();
    if (option == PR_TASK_PERF_EVENTS_DISABLE || option == PR_TASK_PERF_EVENTS_ENABLE)
        notice_switched_events(*current_thread, option == PR_TASK_PERF_EVENTS_ENABLE);
    return result;
}

// libseccomp also makes calls that are bound to fail, to learn what the kernel has.
template <class Call>
long watch_seccomp(unsigned operation, unsigned flags, uintptr_t program, Call call) {
    if (operation == SECCOMP_SET_MODE_STRICT && flags == 0 && program == 0)
        return install_filter(nullptr, call);
    if (operation == SECCOMP_SET_MODE_FILTER && program != 0)
        return install_filter(reinterpret_cast<const sock_fprog*>(program), call);
    return call();
}

// For an allocator that starts before us: an older glibc's dlsym would call it again.
long call_kernel(long number, long a, long b, long c, long d, long e, long f) {
    const long result = arch::system_call(number, a, b, c, d, e, f);
    if (!sys::failed(result)) return result;
    errno = static_cast<int>(-result);
    return -1;
}

[[gnu::noinline]] long watch_syscall(long number, long a, long b, long c, long d, long e) {
    const auto call = [=] { return next_syscall.find()(number, a, b, c, d, e); };
    if (number == SYS_prctl) return watch_prctl(static_cast<int>(a), b, c, call);
    if (number == SYS_seccomp) return watch_seccomp(a, b, c, call);
    prepare_for_confinement();
    return call();
}

}  // namespace

PERFREGION_STAND_IN(int, prctl, int option, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    return static_cast<int>(watch_prctl(option, a, b, [=] { return next_prctl.find()(option, a, b, c, d); }));
}

// The last call is a jump, so that a child of clone or vfork has no frame of ours to return through.
PERFREGION_STAND_IN(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_prctl || number == SYS_seccomp || number == SYS_chroot || number == SYS_pivot_root ||
        number == kLandlockRestrictSelf) {
        return watch_syscall(number, a, b, c, d, e);
    }
    if (!next_syscall.is_found()) return call_kernel(number, a, b, c, d, e, f);
    return next_syscall.find()(number, a, b, c, d, e, f);
}

PERFREGION_STAND_IN(int, chroot, const char* path) {
    prepare_for_confinement();
    return next_chroot.find()(path);
}

PERFREGION_STAND_IN(int, pivot_root, const char* new_root, const char* place_of_old) {
    prepare_for_confinement();
    return next_pivot_root.find()(new_root, place_of_old);
}

PERFREGION_STAND_IN(int, setuid, uid_t user) {
    before_becoming(user);
    return next_setuid.find()(user);
}

PERFREGION_STAND_IN(int, seteuid, uid_t user) {
    before_becoming(user);
    return next_seteuid.find()(user);
}

PERFREGION_STAND_IN(int, setreuid, uid_t real, uid_t effective) {
    before_becoming(effective);
    return next_setreuid.find()(real, effective);
}

PERFREGION_STAND_IN(int, setresuid, uid_t real, uid_t effective, uid_t saved) {
    before_becoming(effective);
    return next_setresuid.find()(real, effective, saved);
}

PERFREGION_STAND_IN(int, setrlimit, int resource, const rlimit* limit) {
    before_limiting(resource, limit);
    return next_setrlimit.find()(resource, limit);
}

PERFREGION_STAND_IN(int, setrlimit64, int resource, const rlimit* limit) {
    before_limiting(resource, limit);
    return next_setrlimit.find()(resource, limit);
}

PERFREGION_STAND_IN(int, prlimit, pid_t pid, int resource, const rlimit* limit, rlimit* old) {
    if (pid == 0) before_limiting(resource, limit);
    return next_prlimit.find()(pid, resource, limit, old);
}

PERFREGION_STAND_IN(int, prlimit64, pid_t pid, int resource, const rlimit* limit, rlimit* old) {
    if (pid == 0) before_limiting(resource, limit);
    return next_prlimit.find()(pid, resource, limit, old);
}

}  // namespace perfregion
