#include "preload/bracket/settling.hpp"

#include <algorithm>
#include <utility>

namespace perfregion {
namespace {

constexpr uint64_t kTwoReads = 10'000;  // nanoseconds, at most

// A multiplexed count is scaled before its cost is taken off, so a pause must be scaled too.
void scale_for_multiplexing(Thread& thread, const uint64_t* from, const uint64_t* to, uint64_t* growth) {
    const Shape& shape = *thread.shape;
    uint64_t* running = thread.ledger.running_in_pause;
    std::fill_n(running, shape.columns, 0);
    uint64_t on_cpu = 0;
    uint64_t columns = 0;
    for (uint32_t type = 0; type < shape.plan->core_types; ++type) {
        if ((shape.ran(from, to) & shape.groups_on[type]) != 0)
            columns |= shape.columns_in(shape.groups_on[type]);
    }
    for (uint32_t g = 0; g < shape.plan->hardware_groups; ++g) {
        const layout::GroupTotal times = shape.times(from, to, g);
        const GroupPlan& group = shape.plan->groups[g];
        on_cpu = std::max(on_cpu, times.enabled);
        for (uint32_t i = 0; i < group.size; ++i) running[group.counters[i].column] += times.running;
    }
    for (uint32_t c = 1; c < shape.columns; ++c) {
        if ((columns >> c & 1) == 0) continue;
        PauseRate& rate = thread.ledger.last_pause[c];
        if (running[c] > on_cpu / 4) rate = {growth[c], running[c]};
        if (rate.nanoseconds != 0) growth[c] = multiplied(rate.growth, on_cpu, rate.nanoseconds);
    }
}

void excuse_time_off_cpu(Thread& thread, const uint64_t* from, const uint64_t* to) {
    // By system calls, a pause's time has its own two reads in it, and its time on the CPU has not.
    const OffCpu off = thread.shape->plan->all_threads ? thread.counters.off_cpu_in_team(from, to)
                                                       : thread.counters.off_cpu(from, to);
    if (off.switches == 0 || (!thread.counters.by_page() && off.nanoseconds < kTwoReads)) return;
    Ledger& ledger = thread.ledger;
    ledger.incidents.in_pauses.switches += off.switches;
    ledger.incidents.in_pauses.nanoseconds += off.nanoseconds;
    ledger.not_in_markers += thread.counters.clock().to_ticks(off.nanoseconds);
}

// Gives what it has charged in each column.
void charge_pause(Thread& thread, uint64_t* end, uint64_t* charged) {
    Ledger& ledger = thread.ledger;
    const Shape& shape = *thread.shape;
    if (ledger.pause_end_taken == Ledger::Taken::raw) thread.view.expand(end, end);
    if (ledger.pause_end_taken == Ledger::Taken::from_kernel) adopt_snapshot(thread, end);
    shape.growth(ledger.paused_at, end, charged);
    const uint64_t not_in_markers = ledger.not_in_markers;
    if (std::exchange(ledger.counters_changed, false) || !thread.counters.working()) {
        std::fill(charged + 1, charged + shape.columns, 0);
    } else {
        if (shape.plan->all_threads) {
            own_growth(thread, ledger.paused_at, end, charged);
            leave_out_team_reads(shape, ledger.paused_at, end, charged);
        } else if (shape.plan->turns > 1) {
            scale_for_multiplexing(thread, ledger.paused_at, end, charged);
        }
        excuse_time_off_cpu(thread, ledger.paused_at, end);
    }
    if (std::exchange(ledger.pause_is_in_no_marker, false))
        ledger.not_in_markers = not_in_markers + charged[layout::kTimeColumn];
    for (uint32_t c = 0; c < shape.columns; ++c) ledger.spent[c] += charged[c];
}

// The process's time is a little longer than the thread's in any case, since it is read further out.
bool ran_alone(const Shape& shape, const uint64_t* from, const uint64_t* to) {
    const uint64_t of_thread = shape.nanoseconds_on_cpu(from, to);
    const uint64_t of_process = shape.times(from, to, 0).enabled;
    return excess(of_process, of_thread) < std::min(of_thread, kTwoReads);
}

uint64_t cost_of_begin(const Slot& slot, uint32_t column) {
    return slot.call.skipped ? slot.costs[column].skipped_pair / 2 : slot.costs[column].fast_begin;
}

}  // namespace

// The hardware counts only the process. Where that is more than this thread, a calibrated pause stands in.
void own_growth(Thread& thread, const uint64_t* from, const uint64_t* to, uint64_t* by_column) {
    const Shape& shape = *thread.shape;
    uint64_t* of_process = thread.ledger.running_in_pause;
    shape.growth(from, to, of_process);
    shape.growth(from + shape.own_part_at, to + shape.own_part_at, by_column);
    by_column[layout::kTimeColumn] = of_process[layout::kTimeColumn];
    const uint64_t hardware = shape.columns_in(shape.hardware);
    const uint64_t exact = ran_alone(shape, from, to) ? shape.counted(from, to) : 0;
    for (uint32_t c = 1; c < shape.columns; ++c) {
        if ((hardware >> c & 1) == 0) continue;
        uint64_t& calibrated = thread.ledger.last_pause[c].growth;
        if (thread.counters.counts_alone()) calibrated = of_process[c];
        by_column[c] = (exact >> c & 1) != 0 ? of_process[c] : calibrated;
    }
}

void leave_out_team_reads(const Shape& shape, const uint64_t* from, const uint64_t* to, uint64_t* by_column) {
    by_column[layout::kTimeColumn] -= shape.team_reads_growth(from, to, team_reads::kTicksAtTime);
    const uint64_t on_cpu = shape.team_reads_growth(from, to, team_reads::kCpuAtOwnPart);
    for (uint32_t c = 1; c < shape.columns; ++c) by_column[c] -= on_cpu * (shape.clock_columns >> c & 1);
}

void adopt_snapshot(Thread& thread, uint64_t* snapshot) {
    thread.view.adopt(snapshot);
    if (!thread.counters.tell_time_on_cpu()) ++thread.ledger.incidents.untimed;
}

void notice_switched_events(Thread& thread, bool on) {
    if (!thread.alive) return;
    if (on) thread.counters.restart_software_groups();
    thread.ledger.events_were_switched = true;
    thread.view.interrupt();
}

void settle(Thread& thread) {
    Ledger& ledger = thread.ledger;
    const Shape& shape = *thread.shape;
    // What the calls from here upwards do not know to have been spent before they started.
    uint64_t* unnoted = ledger.spare;
    for (uint32_t c = 0; c < shape.columns; ++c) unnoted[c] = 0;

    if (uint64_t* end = std::exchange(ledger.pause_end, nullptr)) charge_pause(thread, end, unnoted);
    if (Call* pausing = std::exchange(ledger.pausing, nullptr)) {
        pausing->incidents_before = ledger.incidents;
        for (uint32_t c = 0; c < shape.columns; ++c) pausing->spent_before(shape.words)[c] += unnoted[c];
    }

    // These began on the fast path, which charges a begin only with its end.
    Slot* lowest = nullptr;
    for (Slot* slot = thread.tree.top; slot->open_as != kSettled; slot = slot->parent) {
        slot->above = std::exchange(lowest, slot);
    }
    for (Slot* slot = lowest; slot != nullptr; slot = slot->above) {
        Call& call = slot->call;
        slot->open_as = kSettled;
        call.owner = slot;
        call.has_baseline = call.crossed = false;
        call.missed = !thread.counters.working();
        call.incidents_before = ledger.incidents;
        if (thread.counters.by_page() && !call.skipped) thread.view.expand(call.start(), call.start());
        for (uint32_t c = 0; c < shape.columns; ++c) {
            const uint64_t cost = cost_of_begin(*slot, c);
            ledger.spent[c] += cost;
            unnoted[c] += cost;
            call.spent_before(shape.words)[c] += unnoted[c] + slot->costs[c].overhead;
        }
    }
    if (std::exchange(ledger.events_were_switched, false)) ++ledger.incidents.untimed;
}

}  // namespace perfregion
