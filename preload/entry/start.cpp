#include "preload/process/start.hpp"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "events/simulated.hpp"
#include "preload/callers/callers.hpp"
#include "preload/hooks/calls.hpp"
#include "preload/objects/loaded.hpp"
#include "preload/process/process.hpp"
#include "preload/process/rank.hpp"
#include "preload/process/rules.hpp"
#include "preload/sampling/launcher_link.hpp"
#include "preload/support/environment.hpp"
#include "preload/support/libc.hpp"
#include "preload/support/say.hpp"
#include "preload/support/seccomp.hpp"
#include "preload/support/simulation.hpp"
#include "preload/threads/fork.hpp"
#include "preload/threads/threads.hpp"

namespace perfregion {

namespace {

// With no launcher, the first process begins the run and hands it down to its children.
bool join_run(const Settings& settings) {
    if (parse_token(environment_value(variable::kRun), setup.run)) {
        find_rank();
        count_unrecorded_in_plan();
        return true;
    }
    const Problem failure = begin_run(settings.output, setup.run);
    if (!failure.empty()) {
        say(failure);
        return false;
    }
    setup.began_run = static_cast<int>(sys::call(SYS_getpid));
    setup.run.rank = rank_among_peers();
    static Text<sizeof(RunToken) + 32> entry;
    put_in_environment(entry.append(variable::kRun, '=', token_of(setup.run)).c_str());
    find_rank();
    return true;
}

// A static program can load us through NVTX. We then have a libc of our own, whose thread keys collide with
// its.
bool shares_libc_with_program() {
    const std::span segments(reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM));
    return std::ranges::find(segments, uint32_t{PT_INTERP}, &Elf64_Phdr::p_type) != segments.end();
}

// The markers' calls are only counted, for a warning.
void stay_out() {
    setup.gave_up = Loss{layout::Unrecorded::other_libc};
    if (parse_token(environment_value(variable::kRun), setup.run)) count_unrecorded_in_plan();
}

// Valgrind's launcher runs natively before each simulated program, with that program's environment.
bool is_in_valgrinds_launcher() {
    return !environment_value(simulator::kToolFolderVariable).empty() &&
           !environment_value(variable::kRun).empty();
}

Problem make_plans(const Settings& settings) {
    if (!settings.hot) return make_plan(settings, setup.plan);
    const Problem of_sampling = plan_sampling(settings, setup.sampling);
    sampling::find_launcher();
    // A launcher's own sampled event is running already.
    const HeldCounters held(setup.sampling, HeldCounters::kOfThread);
    const Problem of_counting = make_plan(settings, setup.plan);
    return of_counting.empty() ? of_sampling : of_counting;
}

void set_up() {
    if (!has_glibc()) return stay_out();
    if (!shares_libc_with_program()) return;
    greet_simulator();
    refresh_objects();
    first_standard_error = StandardError::now();
    const Settings& settings = setup.settings = settings_from_environment(setup.problem);
    keep_rules();
    prepare_hooked_calls(settings.rules);
    if (settings.mode == Mode::simulate && !is_simulated()) {
        if (is_in_valgrinds_launcher()) return;
        setup.problem = Problem(variable::kMode, ": mode simulate works only under `perfregion run`");
        setup.settings.mode = Mode::automatic;
    }
    // The simulator needs no help from the markers.
    if (settings.mode == Mode::simulate) setup.settings.hot = false;
    if (!join_run(settings)) return;
    const Problem problem = make_plans(settings);
    if (setup.problem.empty()) setup.problem = problem;
    const Problem no_unwinder = settings.callers != 0 ? prepare_callers() : Problem();
    if (setup.problem.empty()) setup.problem = no_unwinder;
    if (setup.began_run != 0 && !setup.problem.empty()) say(setup.problem);
    setup.shape.describe(setup.plan);
    setup.use_pages = setup.plan.uses_pages();
    setup.clock.start();
    setup.start_ticks = setup.clock.ticks();
    setup.start_nanoseconds = clock::nanoseconds(CLOCK_REALTIME);

    auto* shared = static_cast<Process*>(map_memory(sizeof(Process)));
    if (shared == nullptr || pthread_key_create(&setup.thread_exit_key, on_thread_exit) != 0) {
        return say(Problem("the program runs unmeasured: there is no memory or thread key left"));
    }
    watch_forks();
    __atomic_store_n(&process, shared, __ATOMIC_RELEASE);
    attach_first_thread();
}

}  // namespace

bool start_library() {
    static Lock lock;
    static std::atomic<bool> started;
    if (!started && environ != nullptr) {
        adopt_inherited_filters();
        const Lock::Held held(lock);
        const Muted muted;
        const int saved_errno = errno;
        // On the program's stack it would take page faults that belong to the program's regions.
        alignas(16) static char stack[size_t{256} << 10];
        if (!started)
            arch::call_on_stack(
                std::end(stack), [](void*) { set_up(); }, nullptr);
        started = true;
        errno = saved_errno;
    }
    return process != nullptr;
}

}  // namespace perfregion
