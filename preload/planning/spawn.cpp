#include "preload/planning/spawn.hpp"

#include <linux/prctl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdint>

#include "common/base/files.hpp"
#include "events/simulated.hpp"
#include "preload/support/memory.hpp"
#include "preload/support/own_stack.hpp"

namespace perfregion {
namespace {

constexpr size_t kStackBytes = size_t{32} << 10;
constexpr long kCloseRange = 436;  // from Linux 5.9, on every architecture
constexpr int kExecFailed = 126;

// The children run no code of the program's or of libc's, since they may share its memory and its thread's.
struct Job {
    alignas(16) char waiter_stack[kStackBytes];
    alignas(16) char starter_stack[kStackBytes];
    Command command;
    Output output;
    long parent;
    SpawnFailure failure;
};

// Shared, because Valgrind gives a child a copy of all other memory. Only the pages that are used cost any.
void* map_shared(size_t size) {
    const long memory = sys::call(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return sys::failed(memory) ? nullptr : reinterpret_cast<void*>(memory);
}

// Returns the wait status, or -1 if someone else has taken it.
int wait_for(long child) {
    int status = -1;
    while (sys::call(SYS_wait4, child, &status, __WALL, nullptr) == -EINTR) continue;
    return status;
}

void lift_soft_limit(int resource) {
    rlimit limit{};
    sys::call(SYS_prlimit64, 0, resource, nullptr, &limit);
    limit.rlim_cur = limit.rlim_max;
    sys::call(SYS_prlimit64, 0, resource, &limit, nullptr);
}

bool move_descriptor(long from, int to) {
    if (from < 0) return false;
    if (from == to) return true;
    const bool moved = sys::call(SYS_dup3, from, to, 0) == to;
    sys::call(SYS_close, from);
    return moved;
}

// Input, output, nowhere, and the private file. Copies of the program's would keep its pipes open.
bool arrange_descriptors(const Command& command) {
    // Its name may be that of one of those descriptors.
    const long file = command.private_file != nullptr
                          ? sys::call(SYS_openat, AT_FDCWD, command.private_file, O_RDONLY)
                          : -ENOENT;
    if (!move_descriptor(file, 3)) sys::call(SYS_close, 3);
    for (int stream = 0; stream < 3; ++stream) sys::call(SYS_close, stream);
    sys::call(kCloseRange, 4, UINT32_MAX, 0);
    if (!move_descriptor(sys::call(SYS_memfd_create, "request", 0), 0)) return false;
    if (!move_descriptor(sys::call(SYS_memfd_create, "plans", 0), 1)) return false;
    move_descriptor(sys::call(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY), 2);
    const auto size = static_cast<long>(command.input.size());
    return sys::call(SYS_write, 0, command.input.data(), size) == size &&
           sys::call(SYS_lseek, 0, 0, SEEK_SET) == 0;
}

int start_program(void* argument) {
    const Command& command = static_cast<Job*>(argument)->command;
    sys::call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    const char* const arguments[] = {command.path, nullptr};
    sys::call(SYS_execve, command.path, arguments, command.environment);
    return kExecFailed;
}

SpawnFailure collect(Output& output) {
    const long size = sys::call(SYS_lseek, 1, 0, SEEK_END);
    if (size > static_cast<long>(output.mapped)) return SpawnFailure::too_large;
    if (sys::call(SYS_pread64, 1, output.memory, size, 0) != size) return SpawnFailure::died;
    output.size = static_cast<size_t>(size);
    return SpawnFailure::none;
}

SpawnFailure run_and_wait(Job& job) {
    sys::call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    const long parent = sys::call(SYS_getppid);
    // In a new pid namespace it is 0.
    if (parent != job.parent && parent != 0) return SpawnFailure::died;
    for (const int resource : {RLIMIT_NOFILE, RLIMIT_FSIZE, RLIMIT_AS, RLIMIT_DATA})
        lift_soft_limit(resource);
    const rlimit no_core{};
    sys::call(SYS_prlimit64, 0, RLIMIT_CORE, &no_core, nullptr);
    // With SIGCHLD ignored there would be no status to wait for.
    const uint64_t default_action[4]{};
    sys::call(SYS_rt_sigaction, SIGCHLD, default_action, nullptr, sizeof(uint64_t));
    if (!arrange_descriptors(job.command)) return SpawnFailure::died;

    const long child =
        arch::clone(CLONE_VM | CLONE_VFORK | SIGCHLD, std::end(job.starter_stack), start_program, &job);
    if (child < 0) return SpawnFailure::no_process;
    const int status = wait_for(child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == kExecFailed) return SpawnFailure::no_exec;
    return status == 0 ? collect(job.output) : SpawnFailure::died;
}

int wait_for_program(void* argument) {
    Job& job = *static_cast<Job*>(argument);
    job.failure = run_and_wait(job);
    return 0;
}

// The children keep every signal blocked, so that none runs a handler of the program's.
long start_waiter(Job& job) {
    // Valgrind knows of no process that shares memory and runs beside its parent.
    const long flags = simulator::request(simulator::kRunningOnValgrind) != 0 ? 0 : CLONE_VM;
    const uint64_t all = UINT64_MAX;
    uint64_t mask = 0;
    sys::call(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof mask);
    const long child = arch::clone(flags, std::end(job.waiter_stack), wait_for_program, &job);
    sys::call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
    return child;
}

}  // namespace

SpawnFailure run_unseen(const Command& command, Output& output) {
    for (const size_t size : {size_t{64} << 20, size_t{1} << 20}) {
        if (output.memory == nullptr) output = {map_shared(size), size, 0};
    }
    auto* job = output.memory != nullptr ? static_cast<Job*>(map_shared(sizeof(Job))) : nullptr;
    if (job == nullptr) return SpawnFailure::too_large;
    job->command = command;
    job->output = output;
    job->parent = sys::call(SYS_getpid);
    long child = start_waiter(*job);
    if (child > 0) wait_as_the_program([](void* id) { wait_for(*static_cast<long*>(id)); }, &child);
    const SpawnFailure failure = child > 0 ? job->failure : SpawnFailure::no_process;
    output.size = job->output.size;
    unmap_memory(job, sizeof *job);
    return failure;
}

}  // namespace perfregion
