#include "preload/threads/thread_totals.hpp"

#include <sys/prctl.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "preload/bracket/settling.hpp"
#include "preload/bracket/slow_path.hpp"
#include "preload/process/process.hpp"
#include "preload/regions/nesting.hpp"
#include "preload/storage/first_root.hpp"

namespace perfregion {

namespace {

uint64_t cpu_nanoseconds_of(const Thread& thread) { return cpu_nanoseconds_of_thread(thread.tid); }

// `total` is one of the counters', and `word` has it in a snapshot. Calibration's reads are not among them.
uint64_t in_team_reads(const ThreadState& thread, uint64_t total, uint32_t word) {
    if (!setup.plan.all_threads) return 0;
    return excess(total, thread.first_snapshot[setup.shape.team_reads_at() + word]);
}

uint64_t cpu_in_team_reads(const ThreadState& thread) {
    return in_team_reads(thread, thread.counters.cpu_in_team_reads(), team_reads::kCpuAtOwnPart);
}

void sum_costs(const ThreadState& thread, uint64_t* by_column) {
    const Shape& shape = setup.shape;
    const uint64_t on_cpu = cpu_in_team_reads(thread);
    for (uint32_t c = 0; c < shape.columns; ++c)
        by_column[c] = thread.ledger.spent[c] + on_cpu * (shape.clock_columns >> c & 1);
    by_column[layout::kTimeColumn] +=
        in_team_reads(thread, thread.counters.ticks_in_team_reads(), team_reads::kTicksAtTime);
}

// A signal handler's state runs on the CPU time of the one that it interrupted.
void record_times(ThreadState& thread) {
    layout::ThreadTimes& times = times_of(thread);
    if (thread.level == 0 && !sys::forbidden[SYS_clock_gettime])
        times.cpu_nanoseconds = excess(cpu_nanoseconds_of(thread), thread.own_cpu_nanoseconds);
    const uint64_t charged = excess(thread.ledger.spent[layout::kTimeColumn], thread.ledger.not_in_markers);
    times.marker_ticks = charged + setup.clock.to_ticks(cpu_in_team_reads(thread));
}

// Before the first marker there is only the thread's total to keep right.
template <class Work>
void run_before_first_marker(Thread& thread, Work work) {
    uint64_t* before = thread.ledger.now;
    uint64_t* after = thread.ledger.spare;
    thread.counters.stop(before);
    work();
    if (thread.reader != nullptr)
        return;  // a signal handler had the first marker, and has used the snapshots
    thread.counters.stop(after);
    uint64_t growth[layout::kMaxColumns];
    if (setup.plan.all_threads) {
        own_growth(thread, before, after, growth);
        if (thread.counters.working()) leave_out_team_reads(setup.shape, before, after, growth);
    } else {
        setup.shape.growth(before, after, growth);
    }
    for (uint32_t c = 0; c < setup.shape.columns; ++c) thread.ledger.spent[c] += growth[c];
    thread.ledger.not_in_markers += growth[layout::kTimeColumn];
}

template <class Work>
void run_in_pause(Thread& thread, Work work) {
    Ledger& ledger = thread.ledger;
    pause(thread);
    work();
    thread.view.interrupt();
    ledger.pause_is_in_no_marker = true;
    resume(thread);
}

// On a thread that has no state, or is inside a marker.
void run_outside_totals(void (*work)(void*), void* argument) {
    const auto tid = static_cast<int>(sys::call(SYS_gettid));
    const uint64_t before = cpu_nanoseconds_of_thread(tid);
    work(argument);
    if (process != nullptr)
        process->cpu_time.add_own_work(tid, excess(cpu_nanoseconds_of_thread(tid), before));
}

}  // namespace

size_t totals_bytes() { return setup.shape.totals_bytes() + sizeof(layout::ThreadTimes); }

layout::ThreadTimes& times_of(ThreadState& thread) {
    return *layout::tail_of<layout::ThreadTimes>(thread.record, setup.shape.totals_bytes());
}

void begin_totals(ThreadState& thread) {
    if (thread.from_start) thread.own_cpu_nanoseconds = cpu_nanoseconds_of(thread);
    thread.counters.stop(thread.first_snapshot);
    const Counters& counters = thread.counters;
    thread.whole_life_counted = counters.working() && !counters.toggled() && !setup.plan.all_threads;
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the words in use are touched
LeftOutOfTotals::LeftOutOfTotals(ThreadState& thread)
    : thread_(thread), cpu_before_(cpu_nanoseconds_of(thread)) {
    std::fill_n(before_, setup.shape.words, 0);
    thread.counters.stop(before_);
}

LeftOutOfTotals::~LeftOutOfTotals() {
    const uint64_t cpu_nanoseconds = excess(cpu_nanoseconds_of(thread_), cpu_before_);
    uint64_t* after = thread_.ledger.now;
    thread_.counters.stop(after);
    for (uint32_t w = 0; w < setup.shape.words; ++w) thread_.first_snapshot[w] += after[w] - before_[w];
    thread_.own_cpu_nanoseconds += cpu_nanoseconds;
    process->cpu_time.add_own_work(thread_.tid, cpu_nanoseconds);
    if (!setup.plan.all_threads || !thread_.counters.working()) return;
    uint64_t growth[layout::kMaxColumns];
    own_growth(thread_, before_, after, growth);
    process->team_total.leave_out(growth);
}

void checkpoint(Thread& marking) {
    auto& thread = static_cast<ThreadState&>(marking);
    const uint64_t now = thread.ledger.now[word::kTime];
    if (now < thread.next_checkpoint || thread.choosing_reader) return;
    constexpr uint64_t kShortest = 5'000'000;
    constexpr uint64_t kLongest = 250'000'000;
    const uint64_t age = setup.clock.to_nanoseconds(excess(now, setup.start_ticks));
    thread.next_checkpoint = now + setup.clock.to_ticks(std::clamp(age, kShortest, kLongest));
    setup.clock.measure_rate();
    record_times(thread);
    process->cpu_time.record_if_due(now);
}

void checkpoint_process(Thread& marking) {
    if (static_cast<ThreadState&>(marking).choosing_reader) return;
    process->cpu_time.record_if_due(marking.ledger.now[word::kTime]);
}

void run_uncounted(void (*work)(void*), void* argument) {
    Thread& marking = *current_thread;
    const Reader* reader = marking.reader;
    if (!marking.alive || (reader != nullptr && !arch::take_flag(marking.gates[reader->gate])))
        return run_outside_totals(work, argument);
    auto& thread = static_cast<ThreadState&>(marking);
    const auto with_counters_off = [&] {
        const uint64_t before = cpu_nanoseconds_of(thread);
        thread.own_cpu_nanoseconds -= before;
        thread.counters.count_only(kNoTurn);
        thread.counters_are_off = true;
        work(argument);
        thread.counters_are_off = false;
        thread.counters.count_only(kAllTurns);
        const uint64_t after = cpu_nanoseconds_of(thread);
        thread.own_cpu_nanoseconds += after;
        process->cpu_time.add_own_work(thread.tid, excess(after, before));
    };
    if (reader == nullptr) return run_before_first_marker(thread, with_counters_off);
    run_in_pause(thread, with_counters_off);
    thread.open_gate();
}

void record_name(ThreadState& thread) {
    auto& name = thread.record->name;
    if (&thread == current_thread || thread.level != 0) return void(sys::call(SYS_prctl, PR_GET_NAME, name));
    char buffer[sizeof name];
    const InFirstRoot first_root;
    const std::string_view line =
        read_small_file(Text<64>("/proc/self/task/", thread.tid, "/comm").c_str(), buffer);
    if (!line.empty()) std::fill(std::copy(line.begin(), line.end() - 1, name), std::end(name), '\0');
}

void end_totals(ThreadState& thread) {
    if (thread.record == nullptr) return process->team_total.leave_out(thread.ledger.spent);
    record_name(thread);
    const Shape& shape = setup.shape;
    uint64_t snapshot[Shape::kMaxWords]{};
    bool counted = thread.whole_life_counted;
    if (&thread == current_thread && arch::take_flag(thread.gates[thread.reader->gate])) {
        settle(thread);
        correct_paths(thread.tree);
        if (counted) thread.counters.stop(snapshot);
        counted = counted && thread.counters.working();
        thread.open_gate();
    } else {
        Counters reader{};
        reader.prepare(shape, setup.clock, nullptr);
        reader.borrow(thread.counters);
        reader.stop(snapshot);
        // The other sources would tell of the calling thread.
        counted = counted && reader.working() &&
                  std::all_of(setup.plan.groups, setup.plan.groups + shape.groups,
                              [](const GroupPlan& group) { return has_descriptors(group.source); });
    }
    if (!counted) snapshot[word::kTime] = setup.clock.ticks();

    record_times(thread);
    auto* totals = layout::tail_of<uint64_t>(thread.record);
    uint64_t costs[layout::kMaxColumns];
    sum_costs(thread, costs);
    shape.write_totals(thread.first_snapshot, snapshot, costs, totals);
    process->team_total.leave_out(costs);
    std::atomic_thread_fence(std::memory_order_release);
    thread.record->totalled_columns = counted ? shape.columns : 1;
}

}  // namespace perfregion
