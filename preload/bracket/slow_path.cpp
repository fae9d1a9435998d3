#include "preload/bracket/slow_path.hpp"

#include <utility>

#include "preload/regions/nesting.hpp"

namespace perfregion {
namespace {

constexpr uint32_t kMaxRestarts = 2;

bool is_tuned(const Thread& thread) { return thread.reader->gate == kTunedGate; }

void charge(Thread& thread, uint64_t Cost::*cost) {
    for (uint32_t c = 0; c < thread.shape->columns; ++c)
        thread.ledger.spent[c] += thread.ledger.costs[c].*cost;
}

// The tuned reader's raw values become counts, by the view under which they were read.
void make_counts(const Thread& thread, const uint64_t* raw, uint64_t* sample) {
    thread.view.make_counts(thread.shape->columns - 1, raw, sample + word::kPageValues);
}

// Only once no raw value depends on the old view.
void refresh_view(Thread& thread) {
    if (is_tuned(thread)) thread.counters.refresh(thread.view);
}

// Leaves the cost of a pause in each column's `last_pause`.
void measure_pause(Thread& thread, const uint64_t* from, const uint64_t* to) {
    const Shape& shape = *thread.shape;
    uint64_t counted = shape.always_counted;
    for (uint32_t g = 0; g < shape.groups; ++g) {
        const layout::GroupTotal times = shape.times(from, to, g);
        counted |= shape.columns_of[g] * (times.running == times.enabled ? 1 : 0);
    }
    uint64_t growth[layout::kMaxColumns];
    shape.growth(from, to, growth);
    for (uint32_t c = 0; c < shape.columns; ++c) {
        if ((counted >> c & 1) != 0) thread.ledger.costs[c].last_pause = growth[c];
    }
}

// The pause runs from the sample in `now` to the start of `call`.
void pause_until_start(Thread& thread, Call& call) {
    Ledger& ledger = thread.ledger;
    std::swap(ledger.now, ledger.paused_at);
    ledger.pausing = &call;
    ledger.restarts = 0;
    note_spent(thread, call);
}

void make_ready_to_start(Thread& thread, Call& call) {
    if (thread.counters.needs_repair()) {
        repair(thread);
        note_spent(thread, call);
    }
    call.missed = !thread.counters.working();
    thread.ledger.pausing_is_raw = is_tuned(thread);
    refresh_view(thread);
}

// These keep their frames out of the functions below, which must end in a jump.

[[gnu::noinline]] Call& open(const char* name, Thread& thread, Place place) {
    thread.counters.stop(thread.ledger.now);
    settle(thread);
    charge(thread, &Cost::slow_begin);
    Call& call = open_region(thread.tree, name, place);
    Slot& top = *thread.tree.top;
    if (&call == &top.call && top.buckets != nullptr) thread.literals.remember(name, top);
    pause_until_start(thread, call);
    make_ready_to_start(thread, call);
    return call;
}

[[gnu::noinline]] void prepare_restart(Call& call, Thread& thread) {
    thread.counters.stop(thread.ledger.now);
    if (thread.ledger.pausing != &call) {
        settle(thread);
        charge(thread, &Cost::late_read);
        pause_until_start(thread, call);
    }
    make_ready_to_start(thread, call);
}

[[gnu::noinline]] void close(const char* name, uint64_t ops, Thread& thread, uintptr_t stack) {
    Ledger& ledger = thread.ledger;
    Counters& counters = thread.counters;
    close_region(thread.tree, name,
                 {ops, stack, ledger.now, ledger.spent, counters.working(), names_open_at_fork});
    if (counters.needs_repair()) repair(thread);
    charge(thread, &Cost::slow_end);
    if (!counters.toggled() || thread.tree.anything_open()) {
        counters.start(ledger.paused_at);
        measure_pause(thread, ledger.now, ledger.paused_at);
        charge(thread, &Cost::last_pause);
        refresh_view(thread);
    }
    thread.open_gate();
}

}  // namespace

void settle(Thread& thread) {
    Ledger& ledger = thread.ledger;
    const Shape& shape = *thread.shape;
    Call* pausing = std::exchange(ledger.pausing, nullptr);
    if (pausing != nullptr) {
        if (ledger.pausing_is_raw)
            make_counts(thread, pausing->start() + word::kPageValues, pausing->start());
        measure_pause(thread, ledger.paused_at, pausing->start());
        charge(thread, &Cost::last_pause);
        uint64_t* spent_before = pausing->spent_before(shape.words);
        for (uint32_t c = 0; c < shape.columns; ++c) spent_before[c] += ledger.costs[c].last_pause;
    }

    // These calls began on the fast path, after that pause, and their begins are not charged yet.
    uint64_t begins = 0;
    for (const Slot* slot = thread.tree.top; slot->open_as != kSettled; slot = slot->parent) ++begins;
    for (Slot* slot = thread.tree.top; begins != 0; slot = slot->parent, --begins) {
        Call& call = slot->call;
        slot->open_as = kSettled;
        call.owner = slot;
        call.has_baseline = call.crossed = false;
        call.missed = !thread.counters.working();
        if (is_tuned(thread)) make_counts(thread, call.start() + word::kPageValues, call.start());
        uint64_t* spent_before = call.spent_before(shape.words);
        for (uint32_t c = 0; c < shape.columns; ++c) {
            const Cost& cost = ledger.costs[c];
            spent_before[c] += begins * cost.fast_begin + (pausing != nullptr ? cost.last_pause : 0);
            ledger.spent[c] += cost.fast_begin;
        }
    }
}

void begin_slowly(const char* name, Thread& thread) {
    Call& call = open(name, thread, {PERFREGION_CALLER_STACK, __builtin_return_address(0)});
    return thread.reader->start(call, thread);
}

void restart(Call& call, Thread& thread) {
    prepare_restart(call, thread);
    if (++thread.ledger.restarts <= kMaxRestarts) return thread.reader->start(call, thread);
    if (!is_tuned(thread)) return thread.counters.start(call.start()), thread.open_gate();
    thread.ledger.pausing_is_raw = false;
    call.start()[word::kTime] = arch::ticks();
    thread.counters.read_in_place_of_pages(call.start());
    thread.open_gate(kTunedGate);
}

void end_slowly(const char* name, uint64_t ops, Thread& thread) {
    if (is_tuned(thread)) {
        thread.ledger.now[word::kTime] = thread.stop_ticks;
        make_counts(thread, thread.stop_raw, thread.ledger.now);
    }
    settle(thread);
    return close(name, ops, thread, PERFREGION_CALLER_STACK);
}

void end_by_read(const char* name, uint64_t ops, Thread& thread) {
    thread.counters.read_in_place_of_pages(thread.ledger.now);
    return end_late(name, ops, thread);
}

void end_late(const char* name, uint64_t ops, Thread& thread) {
    thread.ledger.now[word::kTime] = arch::ticks();
    settle(thread);
    charge(thread, &Cost::late_read);
    return close(name, ops, thread, PERFREGION_CALLER_STACK);
}

}  // namespace perfregion
