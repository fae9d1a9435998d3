#include "preload/life/equipment.hpp"

#include <algorithm>

#include "preload/bracket/readers.hpp"
#include "preload/calibration/calibration.hpp"
#include "preload/life/process.hpp"

namespace perfregion {
namespace {

using layout::Setback;

// Threads whose markers run the same instructions share a calibration, also with a forked child.
enum Route : uint32_t { kTuned, kPagesAndRead, kSystemCalls, kTimeOnly, kRoutes };
Calibration calibrations[kLevels][kRoutes];
const Reader* usual_reader;

// The tuned reader serves one group by rdpmc and nothing else, or no group at all.
const Reader* tuned_reader_for_plan() {
    const Plan& plan = setup.plan;
    if (!setup.clock.is_cpu_clock() || plan.group_count > (setup.use_pages ? 1 : 0)) return nullptr;
    return tuned_reader(plan.columns - 1, setup.settings.series);
}

Route route_of(const ThreadLife& thread) {
    const Counters& counters = thread.counters;
    if (counters.state() == Counters::State::absent) return kTimeOnly;
    if (thread.level == 0 && tuned_reader_for_plan() != nullptr && counters.by_page() == setup.use_pages)
        return kTuned;
    return counters.by_page() ? kPagesAndRead : kSystemCalls;
}

layout::Mode mode_of(bool by_page) {
    if (setup.plan.mode == Mode::ioctl || setup.plan.mode == Mode::simulate) return setup.plan.mode;
    return by_page ? Mode::rdpmc : Mode::read;
}

void take_route(ThreadLife& thread) {
    if (!setup.use_pages) thread.counters.set_by_page(false);
    thread.reader =
        route_of(thread) == kTuned ? tuned_reader_for_plan() : &general_reader(setup.settings.series);
    thread.view = thread.counters.view();
    thread.view.invalidate();
}

void serve_usual_thread() {
    usual_reader =
        tuned_reader_for_plan() != nullptr ? tuned_reader_for_plan() : &general_reader(setup.settings.series);
    const bool sampled = setup.settings.sampling.leaves_some_out();
    perfregion_own_abi.begin = sampled ? begin_sampled : usual_reader->begin;
    perfregion_own_abi.end = sampled ? end_sampled : usual_reader->end;
}

uint64_t try_reader(ThreadLife& thread, bool use_pages) {
    setup.use_pages = use_pages;
    thread.counters.set_by_page(use_pages);
    serve_usual_thread();
    take_route(thread);
    return ticks_for_a_pair(thread, setup.clock);
}

void mend(ThreadLife& thread, bool last_try) {
    Counters& counters = thread.counters;
    thread.whole_life_counted = false;
    if (counters.state() == Counters::State::shared && !last_try) {
        counters.set_by_page(false);
        return thread.note({Setback::counters_shared, 0});
    }
    counters.close();
    thread.note({Setback::descriptors_closed, 0});
    if (!last_try && !counters.borrowed()) thread.note(counters.open(setup.use_pages));
}

void record_calibration(ThreadLife& thread, const Calibration& calibration) {
    const uint32_t columns = setup.shape.columns;
    const auto stored =
        process->store.allocate<layout::CalibrationRecord>(columns * sizeof(layout::ColumnCalibration));
    if (stored.record == nullptr) return;
    stored.record->mode = mode_of(thread.counters.by_page());
    stored.record->has_counters = thread.counters.working() ? 1 : 0;
    for (uint32_t c = 0; c < columns; ++c) {
        const Cost& cost = calibration.costs[0][c];
        layout::tail_of<layout::ColumnCalibration>(stored.record)[c] = {cost.overhead, cost.pair,
                                                                        calibration.spread[c]};
    }
    publish(*stored.record, layout::Kind::calibration);
    std::atomic_thread_fence(std::memory_order_release);
    thread.record->calibration = stored.offset;
}

}  // namespace

layout::Mode choose_usual_reader(ThreadLife& thread) {
    if (usual_reader == nullptr && setup.plan.mode == Mode::automatic && thread.counters.by_page()) {
        // A hypervisor may trap rdpmc. read() must win clearly, since it disturbs the program more.
        thread.equipping = true;
        const uint64_t by_page = try_reader(thread, true);
        const uint64_t by_read = try_reader(thread, false);
        setup.use_pages = by_page - by_page / 5 <= by_read;
        thread.counters.set_by_page(setup.use_pages);
        thread.equipping = false;
    }
    serve_usual_thread();
    return mode_of(setup.use_pages);
}

void ignore_markers() {
    setup.gave_up = true;
    perfregion_own_abi.begin = [](const char*) {};
    perfregion_own_abi.end = [](const char*, uint64_t) {};
}

void equip(ThreadLife& thread) {
    constexpr int kTries = 3;
    thread.equipping = true;
    Calibration* calibration = nullptr;
    for (int attempt = 1; calibration == nullptr || thread.counters.needs_repair(); ++attempt) {
        if (thread.counters.needs_repair()) mend(thread, attempt >= kTries);
        take_route(thread);
        calibration = &calibrations[thread.level][route_of(thread)];
        if (!calibration->complete) calibrate(thread, setup.settings, *calibration);
    }
    thread.equipping = false;
    for (uint32_t origin = 0; origin < kOrigins; ++origin) {
        std::copy_n(calibration->costs[origin], setup.shape.columns, thread.ledger.costs[origin]);
    }
    std::copy_n(calibration->last_pause, setup.shape.columns, thread.ledger.last_pause);
    thread.ledger.late_read_unknown = calibration->late_read_unknown;
    record_calibration(thread, *calibration);
    thread.record->setback = thread.setback;
    thread.record->setback_error = thread.setback_error;
}

}  // namespace perfregion
