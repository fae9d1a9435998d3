#include "preload/bracket/slow_path.hpp"

#include <algorithm>
#include <utility>

#include "preload/bracket/innermost.hpp"
#include "preload/bracket/settling.hpp"
#include "preload/bracket/steps.hpp"
#include "preload/regions/nesting.hpp"

namespace perfregion {
namespace {

constexpr uint32_t kMaxRestarts = 2;

const Cost* costs_of(const Thread& thread, const char* name) {
    const Hook* hook = as_hook(name);
    return thread.ledger.costs.of[index_of(hook != nullptr ? hook->origin : Origin::marker)];
}

void charge_detour(Thread& thread, Detour detour) {
    Ledger& ledger = thread.ledger;
    ledger.detours += tag_of(detour);
    const uint64_t* costs = ledger.costs.detours[static_cast<uint32_t>(detour)];
    for (uint32_t c = 0; c < thread.shape->columns; ++c) ledger.spent[c] += costs[c];
}

// False if the pages cannot serve just now.
bool renew_view(Thread& thread) {
    if (!thread.counters.by_page()) return true;
    View& view = thread.view;
    const bool usable = view.is_current() || view.renew();
    if (view.is_frozen()) miss_open_calls(thread.tree);
    thread.ledger.running = view.running();
    return usable;
}

// Makes the counters, the view and the costs fit each other again. Every call is settled.
bool refit(Thread& thread) {
    const Ledger& ledger = thread.ledger;
    bool usable = renew_view(thread);
    if (thread.counters.needs_repair() || (ledger.running & ledger.foreign) != 0) {
        repair(thread);
        usable = renew_view(thread);
    }
    if (thread.counters.by_page())
        thread.allow_fast_path(thread.view.is_complete() && (ledger.running & ledger.foreign) == 0);
    return usable;
}

// The reader's raw snapshot becomes the ledger's `now`.
void expand_raw_snapshot(Thread& thread) {
    settle(thread);
    if (thread.view.is_complete()) return thread.view.expand(thread.raw_snapshot, thread.ledger.now);
    thread.view.expand_with_kernel(thread.raw_snapshot, thread.ledger.now);
}

[[gnu::noinline]] void take_detour(Thread& thread, Detour detour) {
    thread.view.ask_at_stop(thread.ledger.now);
    settle(thread);
    adopt_snapshot(thread, thread.ledger.now);
    checkpoint(thread);
    refit(thread);
    charge_detour(thread, detour);
}

// False if the reader's start() is bound to fail.
bool make_ready_to_start(Thread& thread, Call& call) {
    Ledger& ledger = thread.ledger;
    const bool usable = refit(thread);
    const bool by_page = thread.counters.by_page();
    std::copy_n(ledger.spent, thread.shape->columns, call.spent_before(thread.shape->words));
    call.missed = !thread.counters.working() || (by_page && thread.view.is_frozen());
    ledger.pausing = &call;
    ledger.pause_end = call.start();
    ledger.pause_end_taken = by_page ? Ledger::Taken::raw : Ledger::Taken::as_snapshot;
    return usable;
}

// What happens in a pause is subtracted. Were a pause the first to touch a page of the stack, a recursion
// would lose every fault that it takes as it descends. So the regions that are open get that fault.
[[gnu::noinline]] void reach_stack_before_pause() {
    volatile char stack_of_a_begin[448];
    stack_of_a_begin[0] = 0;
    asm volatile("" : : "r"(stack_of_a_begin));
}

// These keep their frames out of the functions below, which must end in a jump.

[[gnu::noinline]] Call& open(const char* name, Thread& thread, Place place) {
    pause(thread);
    const HiddenFromModels hidden;
    Call& call = open_region(thread.tree, {name, place});
    if (thread.may_begin_fast(call) && is_literal(name)) thread.remember_top(name);
    pause_until_start(thread, Origin::marker, call);
    return call;
}

// False if the start has to be by read().
[[gnu::noinline]] bool prepare_restart(Call& call, Thread& thread) {
    Ledger& ledger = thread.ledger;
    const bool is_paused = ledger.pausing == &call;
    if (!thread.counters.by_page()) {
        thread.counters.stop(ledger.now);
        if (!is_paused) settle(thread);
    } else if (!is_paused) {
        thread.view.blank(call.start());
        take_detour(thread, Detour::stale_fast_begin);
    }
    if (!is_paused) {
        std::swap(ledger.now, ledger.paused_at);
        ledger.restarts = 0;
    }
    return make_ready_to_start(thread, call) && ++ledger.restarts <= kMaxRestarts;
}

[[gnu::noinline]] void start_by_read(Call& call, Thread& thread) {
    if (thread.counters.by_page()) {
        charge_detour(thread, Detour::start_by_read);
        thread.ledger.pause_end_taken = Ledger::Taken::from_kernel;
        thread.view.ask_at_start(call.start());
    } else {
        thread.counters.start(call.start());
    }
    thread.open_gate();
}

[[gnu::noinline]] void close(const char* name, uint64_t ops, Thread& thread, uintptr_t stack) {
    Ledger& ledger = thread.ledger;
    if (as_hook(name) != nullptr) {
        stack = thread.hook_stack;
        ops = thread.hook_ops;
    }
    if ((ledger.running & ledger.unknown) != 0) ++ledger.incidents.uncorrected;
    close_region(thread.tree, name,
                 {.ops = ops,
                  .stack = stack,
                  .snapshot = ledger.now,
                  .spent = ledger.spent,
                  .incidents = ledger.incidents,
                  .unknown_columns = ledger.unknown_columns,
                  .counters = &thread.counters,
                  .inherited = names_open_at_fork});
    if (thread.plain_reader != nullptr) {
        publish_innermost(thread, *thread.tree.top);
        if (ring_is_filling(thread)) drain_ring(thread);
    }
    charge(thread, costs_of(thread, name), &Cost::slow_end);
    resume(thread);
    thread.open_gate();
}

[[gnu::noinline]] void take_readers_snapshot(Thread& thread) {
    Ledger& ledger = thread.ledger;
    if (thread.counters.by_page()) {
        expand_raw_snapshot(thread);
        checkpoint_process(thread);
    } else if (thread.reader->gate == kTunedGate) {
        ledger.now[word::kTime] = thread.raw_snapshot[raw::kTicks];
        settle(thread);
        checkpoint_process(thread);
    } else {
        settle(thread);
        const bool is_open = thread.tree.top != thread.tree.root() && !thread.tree.top->call.skipped;
        ledger.running = is_open ? thread.shape->ran(thread.tree.top->call.start(), ledger.now) : 0;
        checkpoint(thread);
    }
    refit(thread);
}

}  // namespace

void pause(Thread& thread) {
    reach_stack_before_pause();
    if (!thread.counters.by_page()) {
        thread.counters.stop(thread.ledger.now);
        return settle(thread);
    }
    if (thread.view.stop<View::kAnySize, true>(thread.raw_snapshot) == View::Stopped::done)
        return expand_raw_snapshot(thread);
    take_detour(thread, Detour::stale_slow_begin);
}

void pause_until_start(Thread& thread, Origin origin, Call& call) {
    Ledger& ledger = thread.ledger;
    charge(thread, ledger.costs.of[index_of(origin)], &Cost::slow_begin);
    std::swap(ledger.now, ledger.paused_at);
    ledger.restarts = 0;
    make_ready_to_start(thread, call);
}

void resume(Thread& thread) {
    Ledger& ledger = thread.ledger;
    Counters& counters = thread.counters;
    if (counters.toggled() && !thread.tree.anything_open()) return;
    if (counters.by_page()) refit(thread);
    std::swap(ledger.now, ledger.paused_at);
    ledger.pause_end = ledger.resumed_at;
    ledger.pause_end_taken = counters.by_page() ? Ledger::Taken::raw : Ledger::Taken::as_snapshot;
    if (!counters.by_page()) return counters.start(ledger.pause_end);
    if (thread.view.start<View::kAnySize, true>(ledger.pause_end)) return;
    ledger.pause_end_taken = Ledger::Taken::from_kernel;
    thread.view.ask_at_start(ledger.pause_end);
}

void begin_slowly(const char* name, Thread& thread) {
    Call& call = open(name, thread, {PERFREGION_CALLER_STACK, __builtin_return_address(0)});
    return thread.reader->start(call, thread);
}

void restart(Call& call, Thread& thread) {
    if (prepare_restart(call, thread)) return thread.reader->start(call, thread);
    return start_by_read(call, thread);
}

void end_slowly(const char* name, uint64_t ops, Thread& thread) {
    take_readers_snapshot(thread);
    return close(name, ops, thread, PERFREGION_CALLER_STACK);
}

void end_by_detour(const char* name, uint64_t ops, Thread& thread, Detour detour) {
    take_detour(thread, detour);
    return close(name, ops, thread, PERFREGION_CALLER_STACK);
}

}  // namespace perfregion
