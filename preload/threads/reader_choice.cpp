#include "preload/threads/reader_choice.hpp"

#include <utility>

#include "preload/bracket/hot_reader.hpp"
#include "preload/bracket/readers.hpp"
#include "preload/calibration/calibration.hpp"
#include "preload/process/process.hpp"
#include "preload/storage/first_root.hpp"
#include "preload/threads/costs.hpp"

namespace perfregion {
namespace {

using layout::ThreadProblem;

const Reader* usual_reader;

const Reader& general_reader() {
    const bool series = setup.settings.series;
    return setup.plan.all_threads ? team_reader(series) : system_call_reader(series);
}

const Reader& reader_for(bool by_page) {
    const bool series = setup.settings.series;
    if (by_page) return page_reader(setup.shape, setup.clock.is_cpu_clock(), series);
    const bool only_clock = setup.plan.group_count == 0 && setup.clock.is_cpu_clock();
    return only_clock ? clock_reader(series) : general_reader();
}

// For counters that are new, or are to be read in another way.
void choose_reader(ThreadState& thread, bool by_page) {
    thread.counters.set_by_page(by_page);
    thread.reader = thread.level == 0 ? &reader_for(thread.counters.by_page()) : &general_reader();
    if (setup.settings.hot) use_hot_reader(thread);
    thread.skip = thread.reader->skip;
    thread.allow_fast_path(true);
    if (thread.counters.by_page()) thread.view.reset();
}

void serve_usual_thread() {
    usual_reader = &reader_for(setup.use_pages);
    const bool thinned = setup.leaves_calls_out;
    if (setup.settings.hot && !thinned) return;  // the first markers serve any reader
    perfregion_own_abi.begin = thinned ? begin_thinned : usual_reader->begin;
    perfregion_own_abi.end = thinned ? end_thinned : usual_reader->end;
}

uint64_t try_reader(ThreadState& thread, bool use_pages) {
    setup.use_pages = use_pages;
    serve_usual_thread();
    choose_reader(thread, use_pages);
    return ticks_for_a_pair(thread, setup.clock);
}

void mend(ThreadState& thread, bool last_try) {
    Counters& counters = thread.counters;
    thread.whole_life_counted = false;
    counters.close();
    thread.note({ThreadProblem::descriptors_closed, 0});
    if (!last_try && !counters.borrowed()) open_counters(thread);
    choose_reader(thread, setup.use_pages);
}

}  // namespace

void open_counters(ThreadState& thread) {
    if (!setup.plan.all_threads) return thread.note(thread.counters.open(setup.use_pages));
    const InFirstRoot first_root;  // for the list of threads
    thread.note(thread.counters.join(process->team));
    if (thread.counters.working()) process->team_total.begin(process->team, thread.from_start);
}

layout::Mode choose_usual_reader(ThreadState& thread) {
    const bool has_choice = setup.plan.mode_was_chosen && setup.plan.mode == Mode::rdpmc;
    if (usual_reader == nullptr && has_choice && thread.counters.by_page()) {
        // A hypervisor may trap rdpmc. read() must win clearly, since it disturbs the program more.
        thread.choosing_reader = true;
        const uint64_t by_page = try_reader(thread, true);
        const uint64_t by_read = try_reader(thread, false);
        setup.use_pages = by_page - by_page / 5 <= by_read;
        thread.choosing_reader = false;
    }
    serve_usual_thread();
    return mode_of(setup.use_pages);
}

void fit_reader(ThreadState& thread) {
    constexpr int kTries = 3;
    Counters& counters = thread.counters;
    thread.choosing_reader = true;
    // With calls open, a reader changes only with its counters.
    const bool is_first = !std::exchange(thread.has_chosen_reader, true);
    const bool may_change_reader = is_first || counters.needs_repair();
    if (is_first) choose_reader(thread, setup.use_pages);
    for (int attempt = 1;; ++attempt) {
        if (counters.needs_repair()) mend(thread, attempt >= kTries);
        const bool too_disturbed = !load_costs(thread);
        if (too_disturbed && may_change_reader && counters.by_page()) {
            thread.note({ThreadProblem::too_disturbed, 0});
            choose_reader(thread, false);
        } else if (!counters.needs_repair()) {
            break;
        }
    }
    if (may_change_reader && !is_first) thread.ledger.counters_changed = true;
    thread.choosing_reader = false;
    thread.record->problem = thread.problem;
    thread.record->problem_error = thread.problem_error;
}

}  // namespace perfregion
