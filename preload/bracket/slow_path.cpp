#include "preload/bracket/slow_path.hpp"

#include <utility>

#include "preload/bracket/steps.hpp"
#include "preload/regions/nesting.hpp"

namespace perfregion {
namespace {

constexpr uint32_t kMaxRestarts = 2;

bool is_tuned(const Thread& thread) { return thread.reader->gate == kTunedGate; }

// The tuned reader's raw values become counts, by the view under which they were read.
void make_counts(const Thread& thread, const uint64_t* raw, uint64_t* sample) {
    thread.view.make_counts(thread.shape->columns - 1, raw, sample + word::kPageValues);
}

// Only once no raw value depends on the old view.
void refresh_view(Thread& thread) {
    if (is_tuned(thread)) thread.counters.refresh(thread.view);
}

const Cost* costs_of(const Thread& thread, const char* name) {
    const Hook* hook = as_hook(name);
    return thread.ledger.costs[static_cast<uint32_t>(hook != nullptr ? hook->origin : Origin::marker)];
}

// Leaves its cost in `last_pause` too.
void charge_pause(Thread& thread, const uint64_t* from, const uint64_t* to) {
    const Shape& shape = *thread.shape;
    Ledger& ledger = thread.ledger;
    const uint64_t counted = shape.counted(from, to);
    uint64_t growth[layout::kMaxColumns];
    shape.growth(from, to, growth);
    for (uint32_t c = 0; c < shape.columns; ++c) {
        if ((counted >> c & 1) != 0) ledger.last_pause[c] = growth[c];
        ledger.spent[c] += ledger.last_pause[c];
    }
}

// The pause runs from the sample in `now` to the start of `call`.
void extend_pause(Thread& thread, const Cost* costs, Call& call) {
    Ledger& ledger = thread.ledger;
    std::swap(ledger.now, ledger.paused_at);
    ledger.pausing = &call;
    ledger.pausing_costs = costs;
    ledger.restarts = 0;
}

void make_ready_to_start(Thread& thread, Call& call) {
    if (thread.counters.needs_repair()) repair(thread);
    note_spent(thread, thread.ledger.pausing_costs, call);
    call.missed = !thread.counters.working();
    thread.ledger.pausing_is_raw = is_tuned(thread);
    refresh_view(thread);
}

uint64_t cost_of_begin(const Slot& slot, uint32_t column) {
    return slot.call.skipped ? slot.costs[column].skipped_pair / 2 : slot.costs[column].fast_begin;
}

// These keep their frames out of the functions below, which must end in a jump.

[[gnu::noinline]] Call& open(const char* name, Thread& thread, Place place) {
    pause(thread);
    const Muted muted(Muting::hooks);
    Call& call = open_region(thread.tree, {name, place});
    if (thread.tree.may_begin_fast(call) && is_literal(name))
        thread.literals.remember(name, *thread.tree.top);
    pause_until_start(thread, Origin::marker, call);
    return call;
}

[[gnu::noinline]] void prepare_restart(Call& call, Thread& thread) {
    thread.counters.stop(thread.ledger.now);
    if (thread.ledger.pausing != &call) {
        settle(thread);
        charge(thread, marker_costs(thread), &Cost::late_read);
        extend_pause(thread, thread.tree.top->costs, call);
    }
    make_ready_to_start(thread, call);
}

[[gnu::noinline]] void close(const char* name, uint64_t ops, Thread& thread, uintptr_t stack) {
    Ledger& ledger = thread.ledger;
    Counters& counters = thread.counters;
    if (as_hook(name) != nullptr) stack = thread.hook_stack, ops = thread.hook_ops;
    close_region(thread.tree, name, {ops, stack, ledger.now, ledger.spent, &counters, names_open_at_fork});
    if (counters.needs_repair()) repair(thread);
    charge(thread, costs_of(thread, name), &Cost::slow_end);
    if (!counters.toggled() || thread.tree.anything_open()) {
        counters.start(ledger.paused_at);
        charge_pause(thread, ledger.now, ledger.paused_at);
        refresh_view(thread);
    }
    thread.open_gate();
}

}  // namespace

void settle(Thread& thread) {
    Ledger& ledger = thread.ledger;
    const Shape& shape = *thread.shape;
    // What the calls from here upwards do not know to have been spent before they started.
    uint64_t* unnoted = ledger.spare;
    for (uint32_t c = 0; c < shape.columns; ++c) unnoted[c] = 0;

    if (Call* pausing = std::exchange(ledger.pausing, nullptr)) {
        if (ledger.pausing_is_raw)
            make_counts(thread, pausing->start() + word::kPageValues, pausing->start());
        charge_pause(thread, ledger.paused_at, pausing->start());
        uint64_t* spent_before = pausing->spent_before(shape.words);
        for (uint32_t c = 0; c < shape.columns; ++c) spent_before[c] += unnoted[c] = ledger.last_pause[c];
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
        if (is_tuned(thread)) make_counts(thread, call.start() + word::kPageValues, call.start());
        for (uint32_t c = 0; c < shape.columns; ++c) {
            const uint64_t cost = cost_of_begin(*slot, c);
            ledger.spent[c] += cost;
            call.spent_before(shape.words)[c] += unnoted[c] += cost;
        }
    }
}

void pause(Thread& thread) {
    thread.counters.stop(thread.ledger.now);
    settle(thread);
}

void pause_until_start(Thread& thread, Origin origin, Call& call) {
    const Cost* costs = thread.ledger.costs[static_cast<uint32_t>(origin)];
    charge(thread, costs, &Cost::slow_begin);
    extend_pause(thread, costs, call);
    make_ready_to_start(thread, call);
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
    thread.ledger.now[word::kTime] = arch::ticks();
    settle(thread);
    return close(name, ops, thread, PERFREGION_CALLER_STACK);
}

void end_late(const char* name, uint64_t ops, Thread& thread) {
    thread.ledger.now[word::kTime] = arch::ticks();
    ++thread.ledger.late_ends;
    settle(thread);
    charge(thread, marker_costs(thread), &Cost::late_read);
    return close(name, ops, thread, PERFREGION_CALLER_STACK);
}

}  // namespace perfregion
