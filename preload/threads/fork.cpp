#include "preload/threads/fork.hpp"

#include <pthread.h>

#include <cstring>
#include <utility>

#include "preload/process/process.hpp"
#include "preload/regions/nesting.hpp"
#include "preload/threads/threads.hpp"

namespace perfregion {
namespace {

PERFREGION_THREAD_LOCAL uint64_t names_open_before_fork = 0;
PERFREGION_THREAD_LOCAL Thread* hidden_from_vfork = nullptr;
PERFREGION_THREAD_LOCAL Muting muting_before_vfork = Muting::none;

// Not for the loader's lock, since a constructor may need one that the program took for this fork.
void wait_while_forks_are_delayed() {
    constexpr timespec kStep{0, 1'000'000};
    constexpr int kMostSteps = 2000;
    constexpr int kStepsForConstructors = 5;
    if (process == nullptr || process->forks_delayed_by == 0) return;
    if (process->forks_delayed_by == sys::call(SYS_gettid)) return;
    int calm_steps = 0;
    for (int step = 0; step < kMostSteps && calm_steps < kStepsForConstructors; ++step) {
        sys::call(SYS_nanosleep, &kStep, nullptr);
        calm_steps = process->forks_delayed_by == 0 ? calm_steps + 1 : 0;
    }
}

void before_fork() {
    wait_while_forks_are_delayed();
    const Tree& tree = current_thread->tree;
    names_open_before_fork = tree.top != nullptr ? inherited_names(tree) : 0;
}

void in_child() {
    names_open_at_fork |= names_open_before_fork;
    // Sandboxes and emulators may ignore MADV_WIPEONFORK.
    if (process != nullptr && process->pid != 0) std::memset(static_cast<void*>(process), 0, sizeof *process);
    current_thread = &no_thread;
}

}  // namespace

void watch_forks() { pthread_atfork(before_fork, nullptr, in_child); }

ForksDelayed::ForksDelayed() { process->forks_delayed_by = static_cast<int>(sys::call(SYS_gettid)); }

ForksDelayed::~ForksDelayed() { process->forks_delayed_by = 0; }

bool enter_vfork() {
    if (thread_muting == Muting::all) return false;
    muting_before_vfork = std::exchange(thread_muting, Muting::all);
    hidden_from_vfork = std::exchange(current_thread, &no_thread);
    return true;
}

void leave_vfork() {
    current_thread = hidden_from_vfork;
    thread_muting = muting_before_vfork;
}

}  // namespace perfregion
