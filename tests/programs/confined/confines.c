/* Does the steps that its arguments name, in order. Most confine it; "work" is 10 calls of one unit each. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../work.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* The listed calls get one action, and all others another. */
static void filter(const int* calls, size_t count, unsigned listed, unsigned others, int by_prctl) {
    struct sock_filter code[128] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    unsigned short length = 1;
    for (size_t i = 0; i < count; ++i) {
        code[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i], 0, 1);
        code[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, listed);
    }
    code[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, others);
    const struct sock_fprog program = {length, code};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK((by_prctl
               ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)
               : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program)) == 0);
}

static void allow_only_our_own(unsigned punishment, int by_prctl) {
    const int calls[] = {SYS_write,           SYS_exit,         SYS_exit_group,     SYS_mmap,
                         SYS_munmap,          SYS_madvise,      SYS_mprotect,       SYS_brk,
                         SYS_clone,           435 /* clone3 */, SYS_futex,          SYS_wait4,
                         SYS_set_robust_list, SYS_rseq,         SYS_rt_sigprocmask, SYS_rt_sigaction,
                         SYS_clock_nanosleep, SYS_getrandom};
    filter(calls, LENGTH(calls), SECCOMP_RET_ALLOW, punishment, by_prctl);
}

static void forbid(int call) { filter(&call, 1, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW, 1); }

static void landlock(void) {
    const uint64_t every_right = (1 << 13) - 1;
    const long rules = syscall(444, &every_right, sizeof every_right, 0);
    if (rules < 0) exit(77);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(446, rules, 0) == 0);
}

static void pivot(void) {
    CHECK(mount("jail", "jail", NULL, MS_BIND, NULL) == 0 && chdir("jail") == 0);
    CHECK(syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0 && chdir("/") == 0);
}

/* Without libc, as Go does. */
static long unseen_chroot(const char* path) {
#if defined(__x86_64__)
    long result = SYS_chroot;
    __asm__ __volatile__("syscall" : "+a"(result) : "D"(path) : "rcx", "r11", "memory");
#else
    register long result __asm__("x0") = (long)path;
    register long number __asm__("x8") = SYS_chroot;
    __asm__ __volatile__("svc 0" : "+r"(result) : "r"(number) : "memory");
#endif
    return result;
}

static void limit(int resource, rlim_t soft, int hard_too) {
    struct rlimit now;
    CHECK(getrlimit(resource, &now) == 0);
    const struct rlimit lower = {soft, hard_too ? soft : now.rlim_max};
    CHECK(setrlimit(resource, &lower) == 0);
}

static void* work(void* unused) {
    for (int i = 0; i < 10; ++i) {
        measure("work", 1);
        usleep(100);
    }
    return unused;
}

static void go_on_in_child(void) {
    int status = 0;
    const pid_t child = fork();
    if (child == 0) return;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    exit(WEXITSTATUS(status));
}

static void strict(void) {
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    for (int i = 0; i < 10; ++i) {
        region_begin("work");
        region_end("work");
    }
    syscall(SYS_exit, write(1, "done\n", 5) != 5);
}

int main(int argc, char** argv) {
    (void)argc;
    for (char** step = argv + 1; *step; ++step) {
#define ON(name) if (strcmp(*step, name) == 0)
        pthread_t thread;
        ON("work") work(NULL);
        ON("thread") CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
        ON("fork") go_on_in_child();
        ON("exec") CHECK(execv(argv[0], step) == 0);
        ON("chroot") CHECK(chroot("jail") == 0 && chdir("/") == 0);
        ON("unseen-chroot") CHECK(unseen_chroot("jail") == 0 && chdir("/") == 0);
        ON("mount-namespace") CHECK(unshare(CLONE_NEWNS) == 0);
        ON("pid-namespace") CHECK(unshare(CLONE_NEWPID) == 0);
        ON("hide-files")
        CHECK(mount("none", "/dev/shm", "tmpfs", 0, NULL) == 0 && mount("none", ".", "tmpfs", 0, NULL) == 0);
        ON("pivot") pivot();
        ON("close-all") for (int fd = 3; fd < 8192; ++fd) close(fd);
        ON("no-descriptors") limit(RLIMIT_NOFILE, 0, 1);
        ON("no-descriptors-for-now") limit(RLIMIT_NOFILE, 0, 0);
        ON("no-file-size") limit(RLIMIT_FSIZE, 0, 1);
        ON("nobody") CHECK(setgid(65534) == 0 && setuid(65534) == 0);
        ON("landlock") landlock();
        ON("kill-filter") allow_only_our_own(SECCOMP_RET_KILL_PROCESS, 1);
        ON("trap-filter") allow_only_our_own(SECCOMP_RET_TRAP, 0);
        ON("errno-filter") allow_only_our_own(SECCOMP_RET_ERRNO | ENOSYS, 0);
        ON("forbid") forbid(atoi(*++step));
        ON("forbid-perf") forbid(SYS_perf_event_open);
        ON("forbid-reboot") forbid(SYS_reboot);
        ON("strict") strict();
    }
    return write(1, "done\n", 5) != 5;
}
