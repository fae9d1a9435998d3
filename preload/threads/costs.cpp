#include "preload/threads/costs.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "preload/calibration/calibration.hpp"
#include "preload/process/process.hpp"

namespace perfregion {
namespace {

// Threads whose markers run the same instructions share a calibration, also with a forked child.
enum Route : uint32_t { kPages, kSystemCalls, kTimeOnly, kRoutes };
Calibration calibrations[kLevels][kRoutes][kMaxCoreTypes];

Route route_of(const Counters& counters) {
    if (counters.state() == Counters::State::absent) return kTimeOnly;
    return counters.by_page() ? kPages : kSystemCalls;
}

GroupSet running_groups(ThreadState& thread) {
    if (thread.counters.by_page()) {
        if (!thread.view.is_current()) thread.view.renew();
        return thread.view.running();
    }
    if (!thread.counters.working()) return 0;
    uint64_t from[Shape::kMaxWords];
    uint64_t to[Shape::kMaxWords];
    std::fill_n(from, setup.shape.words, 0);
    std::fill_n(to, setup.shape.words, 0);
    thread.counters.start(from);
    thread.counters.stop(to);
    return setup.shape.ran(from, to);
}

// Where no group tells, or two do, the thread is taken to have stayed.
uint32_t core_type_of(GroupSet running, uint32_t before) {
    const std::span types(setup.shape.groups_on, setup.plan.core_types);
    const auto runs = [&](GroupSet groups) { return (groups & running) != 0; };
    if (std::ranges::count_if(types, runs) != 1) return before;
    return static_cast<uint32_t>(std::ranges::find_if(types, runs) - types.begin());
}

GroupSet groups_that_count(const Counters& counters, uint32_t core_type) {
    const Shape& shape = setup.shape;
    const GroupSet software = ((1UL << shape.groups) - 1) & ~shape.hardware;
    return route_of(counters) == kTimeOnly ? 0 : software | shape.groups_on[core_type];
}

uint64_t unknown_columns(const Calibration& calibration, GroupSet groups) {
    return (setup.shape.columns_in(groups) | 1U << layout::kTimeColumn) & ~calibration.known_columns;
}

// After a failure, ever more markers pass before the next try.
bool calibrate_if_due(ThreadState& thread, Calibration& calibration) {
    if (thread.calibration_delay != 0) {
        --thread.calibration_delay;
        return true;
    }
    const bool calm = calibrate(thread, setup.settings, thread.core_type, calibration);
    if (unknown_columns(calibration, groups_that_count(thread.counters, thread.core_type)) != 0)
        thread.calibration_delay = (1UL << std::min(thread.failed_calibrations++, 20U)) / 4;
    return calm;
}

// A column that could not be measured here keeps what it had, which is nearer to the truth than 0.
void copy_costs(const Calibration& calibration, uint64_t unknown, Ledger& ledger) {
    for (uint32_t c = 0; c < setup.shape.columns; ++c) {
        if ((unknown >> c & 1) != 0) continue;
        for (uint32_t origin = 0; origin < kOrigins; ++origin)
            ledger.costs.of[origin][c] = calibration.costs.of[origin][c];
        for (uint32_t detour = 0; detour < kDetours; ++detour)
            ledger.costs.detours[detour][c] = calibration.costs.detours[detour][c];
        for (uint32_t errand = 0; errand < kErrands; ++errand)
            ledger.costs.errands[errand][c] = calibration.costs.errands[errand][c];
        ledger.last_pause[c] = calibration.last_pause[c];
    }
}

void widen(layout::OriginCalibration& recorded, const Cost& cost, Calibration::Spread spread) {
    recorded.overhead = std::max(recorded.overhead, cost.overhead);
    recorded.spread = std::max(recorded.spread, spread.overhead);
    recorded.pair = std::max(recorded.pair, cost.pair);
    recorded.pair_spread = std::max(recorded.pair_spread, spread.pair);
    recorded.skipped_pair = std::max(recorded.skipped_pair, cost.skipped_pair);
}

void record_calibration(ThreadState& thread, std::span<const Calibration> by_core_type) {
    const uint32_t columns = setup.shape.columns;
    const size_t markers_bytes = columns * sizeof(layout::ColumnCalibration);
    const auto stored = process->store.allocate<layout::CalibrationRecord>(
        markers_bytes + sizeof(layout::CalibrationDetails) +
        size_t{kOrigins} * columns * sizeof(layout::OriginCalibration));
    if (stored.record == nullptr) return;
    stored.record->mode = mode_of(thread.counters.by_page());
    stored.record->has_counters = thread.counters.working() ? 1 : 0;
    auto* details = layout::tail_of<layout::CalibrationDetails>(stored.record, markers_bytes);
    *details = {(1UL << columns) - 1, kOrigins};
    auto* origins = layout::tail_of<layout::OriginCalibration>(details);
    for (const Calibration& calibration : by_core_type) {
        details->unknown_columns &= ~calibration.known_columns;
        for (uint32_t origin = 0; origin < kOrigins; ++origin) {
            for (uint32_t c = 0; c < columns; ++c)
                widen(origins[origin * columns + c], calibration.costs.of[origin][c],
                      calibration.spreads[origin][c]);
        }
    }
    auto* markers = layout::tail_of<layout::ColumnCalibration>(stored.record);
    for (uint32_t c = 0; c < columns; ++c)
        markers[c] = {origins[c].overhead, origins[c].pair, origins[c].spread};
    publish(*stored.record, layout::Kind::calibration);
    std::atomic_thread_fence(std::memory_order_release);
    thread.record->calibration = stored.offset;
}

// Changes when there is something new to record.
uint64_t summary_of(Route route, std::span<const Calibration> by_core_type) {
    uint64_t hash = hash_step(kHashStart, route);
    for (const Calibration& calibration : by_core_type) hash = hash_step(hash, calibration.known_columns);
    return hash;
}

}  // namespace

layout::Mode mode_of(bool by_page) {
    const Mode planned = setup.plan.mode;
    return by_page || planned == Mode::ioctl || planned == Mode::simulate ? planned : Mode::read;
}

bool load_costs(ThreadState& thread) {
    const Shape& shape = setup.shape;
    Ledger& ledger = thread.ledger;
    const Route route = route_of(thread.counters);
    const std::span by_core_type(calibrations[thread.level][route], setup.plan.core_types);
    ledger.running = running_groups(thread);
    thread.core_type = core_type_of(ledger.running, thread.core_type);
    Calibration& calibration = by_core_type[thread.core_type];
    const GroupSet here = groups_that_count(thread.counters, thread.core_type);
    const bool calm = unknown_columns(calibration, here) == 0 || calibrate_if_due(thread, calibration);

    const uint64_t unknown = unknown_columns(calibration, here);
    copy_costs(calibration, unknown, ledger);
    ledger.unknown_columns |= unknown;
    ledger.unknown = 0;
    for (uint32_t g = 0; g < shape.groups; ++g) {
        if ((shape.columns_of[g] & unknown) != 0) ledger.unknown |= here & 1UL << g;
    }
    ledger.foreign = ledger.unknown;
    for (uint32_t type = 0; type < setup.plan.core_types && route != kTimeOnly; ++type) {
        if (type != thread.core_type) ledger.foreign |= shape.groups_on[type];
    }
    const uint64_t summary = summary_of(route, by_core_type);
    if (std::exchange(thread.recorded_calibration, summary) != summary)
        record_calibration(thread, by_core_type);
    return calm;
}

}  // namespace perfregion
