#include "preload/process/start.hpp"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "events/simulated.hpp"
#include "preload/callers/callers.hpp"
#include "preload/hooks/calls.hpp"
#include "preload/objects/loaded.hpp"
#include "preload/patching/install.hpp"
#include "preload/process/process.hpp"
#include "preload/process/rank.hpp"
#include "preload/support/say.hpp"
#include "preload/threads/fork.hpp"
#include "preload/threads/threads.hpp"

namespace perfregion {

namespace {

// Not with setenv, which allocates, and which a shell replaces with its own.
void add_to_environment(std::string_view name, const RunToken& value) {
    static Text<sizeof(RunToken) + 32> entry;
    entry.append(name, '=', value);
    size_t count = 0;
    while (environ[count] != nullptr) ++count;
    const long memory = sys::call(SYS_mmap, nullptr, (count + 2) * sizeof(char*), PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sys::failed(memory)) return;
    auto** entries = reinterpret_cast<char**>(memory);
    const std::string_view prefix(entry.c_str(), name.size() + 1);
    *std::remove_copy_if(environ, environ + count, entries, [&](std::string_view old) {
        return old.starts_with(prefix);
    }) = const_cast<char*>(entry.c_str());
    environ = entries;
}

// With no launcher, the first process begins the run and hands it down to its children.
bool join_run(const Settings& settings) {
    if (parse_token(environment_value(variable::kRun), setup.run)) return find_rank(), true;
    const Problem failure = begin_run(settings.output, setup.run);
    if (!failure.empty()) return say(failure), false;
    setup.began_run = static_cast<int>(sys::call(SYS_getpid));
    if (const auto rank = rank_from_environment(); rank && rank->has_peers()) setup.run.rank = rank;
    add_to_environment(variable::kRun, token_of(setup.run));
    find_rank();
    if (!setup.problem.empty()) say(setup.problem);
    return true;
}

// Tells it where we are, so that its models do not see us.
bool greet_simulator() {
    const LoadedObject* library = object_at(&setup);
    return library != nullptr &&
           simulator::request(simulator::kHello, library->start, library->end) == simulator::kProtocol;
}

// A static program can load us through NVTX. We then have a libc of our own, whose thread keys collide with
// its.
bool shares_libc_with_program() {
    const std::span segments(reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM));
    return std::ranges::find(segments, uint32_t{PT_INTERP}, &Elf64_Phdr::p_type) != segments.end();
}

void set_up() {
    if (!shares_libc_with_program()) return;
    refresh_objects();
    first_standard_error = StandardError::now();
    const Settings& settings = setup.settings = settings_from_environment(setup.problem);
    take_hooked_ops_from(settings.ops);
    if (settings.mode == Mode::simulate && !greet_simulator()) {
        setup.problem = Problem(variable::kMode, ": mode simulate works only under `perfregion run`");
        setup.settings.mode = Mode::automatic;
    }
    const Problem problem = make_plan(settings, setup.plan);
    if (setup.problem.empty()) setup.problem = problem;
    const Problem no_unwinder = settings.callers != 0 ? prepare_callers() : Problem();
    if (setup.problem.empty()) setup.problem = no_unwinder;
    if (!join_run(settings)) return;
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
    // Registered before libc's own handler, so it runs after every destructor.
    on_exit(on_process_exit, nullptr);
    __atomic_store_n(&process, shared, __ATOMIC_RELEASE);
    install_hooks(settings);
    attach_first_thread();
}

}  // namespace

bool start_library() {
    static Lock lock;
    static std::atomic<bool> started;
    if (!started && environ != nullptr) {
        const Lock::Held held(lock);
        const Muted muted;
        const int saved_errno = errno;
        if (!started) set_up();
        started = true;
        errno = saved_errno;
    }
    return process != nullptr;
}

}  // namespace perfregion
