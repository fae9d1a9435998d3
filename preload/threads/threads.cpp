#include "preload/threads/threads.hpp"

#include "preload/support/simulation.hpp"

#include <pthread.h>

#include <climits>
#include <optional>
#include <utility>

#include "preload/process/process.hpp"
#include "preload/process/rank.hpp"
#include "preload/process/start.hpp"
#include "preload/regions/nesting.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/support/descriptors.hpp"
#include "preload/support/say.hpp"
#include "preload/threads/abandoned_calls.hpp"
#include "preload/threads/exclusively.hpp"
#include "preload/threads/reader_choice.hpp"
#include "preload/threads/simulated_regions.hpp"
#include "preload/threads/thread_totals.hpp"

namespace perfregion {

constinit Thread no_thread{};
PERFREGION_THREAD_LOCAL Thread* current_thread = &no_thread;
PERFREGION_THREAD_LOCAL uint64_t names_open_at_fork = 0;
PERFREGION_THREAD_LOCAL Muting thread_muting = Muting::none;

namespace {

// Outlives the state, which a late TLS destructor's marker makes again.
PERFREGION_THREAD_LOCAL uint64_t thread_serial = 0;

ThreadState& state_of(Thread& thread) { return static_cast<ThreadState&>(thread); }

// For a key past its first block, pthread_setspecific would call the program's calloc. The state is then
// left to reap_some().
void call_at_thread_exit(ThreadState& thread) {
    constexpr unsigned kKeysInFirstBlock = 32;
    if (setup.thread_exit_key < kKeysInFirstBlock) pthread_setspecific(setup.thread_exit_key, &thread);
}

template <class Visit>
void for_each_thread(Visit visit) {
    for (ThreadState* thread = process->threads; thread != nullptr;) {
        visit(*thread);
        thread = thread->next == process->threads ? nullptr : thread->next;
    }
}

void destroy(ThreadState& thread) {
    if (thread.interrupting != nullptr) destroy(state_of(*thread.interrupting));
    if (thread.next != nullptr) {
        thread.next->previous = thread.previous;
        thread.previous->next = thread.next;
        process->threads = thread.next == &thread ? nullptr : thread.next;
    }
    thread.sampling.close();
    thread.counters.close();
    thread.tree.release();
    thread.arena.release();
    unmap_memory(&thread, sizeof thread);
}

// A marker in the last round of TLS destructors leaves a state that no destructor frees.
void reap_some() {
    for (int i = 0; i < 2 && process->threads != nullptr; ++i) {
        ThreadState& thread = *process->threads;
        process->threads = thread.next;
        if (sys::call(SYS_tgkill, process->pid, thread.tid, 0) == -ESRCH) destroy(thread);
    }
}

ThreadState* create(uint32_t level) {
    auto* thread = static_cast<ThreadState*>(map_memory(sizeof(ThreadState)));
    if (thread == nullptr) return nullptr;
    const size_t words = setup.shape.words;
    auto* snapshots = thread->arena.make_array<uint64_t>((Ledger::kSnapshots + 2 + View::kSnapshots) * words);
    if (snapshots == nullptr) {
        unmap_memory(thread, sizeof *thread);
        return nullptr;
    }
    thread->ledger.use_snapshots(snapshots, words);
    thread->first_snapshot = snapshots + Ledger::kSnapshots * words;
    thread->counters.prepare(setup.shape, setup.clock, thread->first_snapshot + words);
    thread->view.prepare(thread->counters, thread->first_snapshot + 2 * words);
    thread->owner_notes.use_no_ring();
    thread->salt = kHashStart;
    thread->shape = &setup.shape;
    thread->tid = static_cast<int>(sys::call(SYS_gettid));
    thread->level = level;
    thread->alive = true;
    return thread;
}

void attach(bool from_start) {
    name_mute_flag();
    if (process->pid == 0) {
        process->pid = static_cast<int>(sys::call(SYS_getpid));
        descriptors::release_all_but(first_root_descriptor());
        thread_serial = 0;
    }
    reap_some();
    ThreadState* thread = create(0);
    if (thread == nullptr) return;
    ThreadState* next = process->threads != nullptr ? process->threads : thread;
    thread->next = next;
    thread->previous = next == thread ? thread : next->previous;
    thread->previous->next = thread->next->previous = thread;
    process->threads = next;

    if (thread_serial == 0 || current_thread != &no_thread) thread_serial = ++process->threads_seen;
    current_thread = thread;
    call_at_thread_exit(*thread);
    thread->from_start = from_start;
    open_counters(*thread);
    begin_totals(*thread);
}

void attach_interrupting(ThreadState& interrupted) {
    ThreadState* thread = create(interrupted.level + 1);
    if (thread == nullptr) return;
    thread->counters.borrow(current_thread->counters);
    sampling::ThreadSampling::share(thread->owner_notes);
    thread->problem = layout::ThreadProblem::interrupted_marker;
    interrupted.interrupting = thread;
}

// A handler that leaves by siglongjmp never lets the marker that it interrupted open its gate again.
// A live marker is further up the stack than a signal frame is long.
bool was_jumped_out_of(const ThreadState& thread, uintptr_t stack) {
    constexpr uintptr_t kSmallestSignalFrame = 768;
    if (thread.level == 0 || stack + kSmallestSignalFrame < thread.holder_stack) return false;
    stack_t alternate{};
    sys::call(SYS_sigaltstack, nullptr, &alternate);
    return (alternate.ss_flags & SS_ONSTACK) == 0;
}

// The first level that is not inside a marker, made if need be. It may not be ready. Its gate is shut.
ThreadState* take_free_level(uintptr_t stack) {
    ThreadState* thread = &state_of(*current_thread);
    while (thread != nullptr && thread->record != nullptr &&
           !arch::take_flag(thread->gates[thread->reader->gate])) {
        auto* next = static_cast<ThreadState*>(thread->interrupting);
        const bool is_stuck = next != nullptr && next->record != nullptr &&
                              next->gates[next->reader->gate] == 0 && was_jumped_out_of(*next, stack);
        if (is_stuck) destroy(state_of(*std::exchange(thread->interrupting, nullptr)));
        if (thread->interrupting == nullptr && thread->level + 1 < kLevels) attach_interrupting(*thread);
        thread = static_cast<ThreadState*>(thread->interrupting);
    }
    return thread;
}

TreeSettings tree_settings(const Thread& thread, Store* store, uint64_t offset) {
    return {&setup.shape,
            store,
            offset,
            thread.ledger.costs.of,
            setup.settings.rules.default_thinning(),
            setup.rules.data(),
            setup.rules.size(),
            setup.varies_calls,
            setup.settings.callers,
            setup.settings.series};
}

Loss lack_of_memory() {
    if (sys::forbidden[SYS_mmap]) return {layout::Unrecorded::seccomp};
    return {layout::Unrecorded::failure, ENOMEM};
}

// At a thread's first marker. Returns why the process has no file, if that is so.
std::optional<Loss> make_ready(ThreadState& thread) {
    // A signal handler may get here in the midst of our own work.
    if (std::exchange(thread.counters_are_off, false)) thread.counters.count_only(kAllTurns);
    process->cpu_time.add_marked_thread(thread.tid);
    const LeftOutOfTotals left_out(thread);
    Store& store = process->store;
    if (store.header() == nullptr) {
        const std::optional<Loss> loss = begin_recording(choose_usual_reader(thread));
        if (loss && loss->cause != layout::Unrecorded::no_descriptors) setup.gave_up = loss;
        if (loss) return loss;
    }
    const auto stored = store.allocate<layout::ThreadRecord>(totals_bytes());
    if (stored.record == nullptr || !thread.tree.plant(tree_settings(thread, &store, stored.offset)))
        return std::nullopt;
    thread.record = stored.record;
    thread.record->serial = thread_serial;
    thread.record->tid = thread.tid;
    thread.record->from_start = state_of(*current_thread).from_start ? 1 : 0;
    record_name(thread);
    show_regions_to_simulator(thread);
    fit_reader(thread);
    if (thread.level != 0) thread.record->totalled_columns = setup.shape.columns;  // level 0's cover it
    times_of(thread).sees_off_cpu = thread.counters.tell_time_on_cpu() ? 1 : 0;
    publish(*thread.record, layout::Kind::thread);
    if (setup.sampling && thread.level == 0) thread.sampling.open(thread.owner_notes);
    return std::nullopt;
}

ThreadState* make_state_exclusively(bool is_begin, uintptr_t stack) {
    if (!current_thread->alive) attach(false);
    if (!current_thread->alive) {
        process->cpu_time.give_up();
        if (is_begin) count_unrecorded_call(lack_of_memory());
        return nullptr;
    }
    ThreadState* thread = take_free_level(stack);
    std::optional<Loss> loss;
    if (thread != nullptr && thread->record == nullptr) loss = make_ready(*thread);
    if (thread != nullptr && thread->record != nullptr) {
        thread->holder_stack = stack;
        return thread;
    }
    layout::ProcessHeader* header = process->store.header();
    if (is_begin && loss) {
        count_unrecorded_call(*loss);
    } else if (is_begin && header != nullptr) {
        tally(thread == nullptr ? header->too_reentrant : header->out_of_space);
    }
    return nullptr;
}

}  // namespace

// Makes what is missing at the first level that is not inside a marker. It comes with its gate shut.
Thread* make_state(bool is_begin) {
    if (thread_muting == Muting::all) return nullptr;
    if (!start_library() || setup.gave_up) {
        if (is_begin && setup.gave_up) count_unrecorded_call(*setup.gave_up);
        return nullptr;
    }
    const auto stack = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
    ThreadState* made = nullptr;
    exclusively([&] { made = make_state_exclusively(is_begin, stack); });
    return made;
}

void repair(Thread& thread) {
    if (state_of(thread).choosing_reader) return;  // fit_reader() looks again when its calibration is over
    if (thread.counters.needs_repair()) miss_open_calls(thread.tree);
    exclusively([&] { fit_reader(state_of(thread)); });
}

void drain_ring(Thread& thread) {
    exclusively([&] { state_of(thread).sampling.drain(); });
}

void save_samples() {
    if (process == nullptr || process->sampling == nullptr || thread_muting == Muting::all ||
        !owns_process_state())
        return;
    run_uncounted([] {
        exclusively([] {
            for_each_thread([](ThreadState& thread) { thread.sampling.drain_unless_launcher_will(); });
        });
    });
}

void attach_first_thread() {
    exclusively([] {
        keep_first_root();
        attach(true);
        process->cpu_time.start(current_thread->tid, setup.plan.mode == Mode::simulate);
    });
}

void on_thread_exit(void*) {
    if (!current_thread->alive) return;
    ThreadState& thread = state_of(*current_thread);
    // The program's own destructors may still have markers, so wait for a later round.
    if (++thread.exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        call_at_thread_exit(thread);
        return;
    }
    exclusively([&] {
        end_totals(thread);
        current_thread = &no_thread;
        const int tid = thread.tid;
        destroy(thread);
        process->cpu_time.end_marked_thread(tid);
    });
    // libc's own last calls of hooked functions would make the state again.
    thread_muting = std::max(thread_muting, Muting::hooks);
}

void on_process_exit(int status) {
    const layout::Unrecorded& unreported = process->unreported;
    if (process->store.header() == nullptr && unreported.causes == layout::Unrecorded::no_descriptors)
        say(Problem("nothing was recorded, since no descriptor was free at any marker; raise ulimit -n"));
    if (!owns_process_state() || process->store.header() == nullptr || setup.gave_up) return;
    const auto stack = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
    exclusively([status, stack] {
        process->cpu_time.record_at_end();
        for_each_thread(end_totals);
        process->team_total.record(process->team);
        for_each_thread([](ThreadState& thread) { thread.sampling.drain_unless_launcher_will(); });
        for_each_thread([stack](ThreadState& thread) { record_abandoned_calls(thread, stack); });
        layout::ProcessHeader& header = *process->store.header();
        header.final_rate = setup.clock.measure_rate();
        header.exit_code = status & 0xff;
        std::atomic_thread_fence(std::memory_order_release);
        header.exited = 1;
        send_totals();
    });
}

void on_immediate_exit() {
    if (process == nullptr || process->store.header() == nullptr || !owns_process_state()) return;
    process->cpu_time.record_at_end();
    save_samples();
}

void forget_literals() {
    if (process == nullptr || process->store.header() == nullptr || thread_muting == Muting::all) return;
    exclusively([] {
        for_each_thread([](ThreadState& first) {
            for (Thread* thread = &first; thread != nullptr; thread = thread->interrupting)
                thread->forget_literals();
        });
    });
}

}  // namespace perfregion
