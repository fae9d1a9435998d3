// The hot path. Every call between these functions is a jump, so that start() returns straight to the
// program and end() reads before it saves a register. docs/internals.md walks through the assembly.
#include "preload/bracket/readers.hpp"

#include <array>
#include <utility>

#include "preload/bracket/slow_path.hpp"
#include "preload/bracket/steps.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {
namespace {

template <uint32_t N, class Step>
[[gnu::always_inline]] inline void unrolled(Step step) {
    [&]<uint32_t... I>(std::integer_sequence<uint32_t, I...>) __attribute__((always_inline)) {
        (step(I), ...);
    }
    (std::make_integer_sequence<uint32_t, N>{});
}

#define PERFREGION_STEP(index) [&](uint32_t index) __attribute__((always_inline))

// Returns the cost of a call that ends, and charges its markers to the calls around it.
[[gnu::always_inline]] inline uint64_t charge_pair(Ledger& ledger, const Cost* costs, uint32_t column,
                                                   const uint64_t& spent_before) {
    const uint64_t spent = arch::exchange_add(ledger.spent[column], costs[column].pair);
    return totals::opaque(spent - spent_before);
}

enum class Stopped {
    done,
    stale,        // the thread was switched out since it last looked at its pages: usual in a long region
    interrupted,  // that happened during the reads
};

// Time and N counters by rdpmc. While no page's lock changes, raw values can be subtracted as they are.
template <uint32_t N>
struct Tuned {
    static constexpr Gate kGate = kTunedGate;
    static constexpr bool kCanBeInterrupted = N != 0;
    static constexpr uint32_t kWords = N == 0 ? word::kFirstGroup : word::kPageValues + N;

    [[gnu::always_inline]] static void note_spent(Thread& thread, Call& call) {
        unrolled<N + 1>(PERFREGION_STEP(c) {
            call.spent_before(kWords)[c] = thread.ledger.spent[c] - marker_costs(thread)[c].overhead;
        });
    }

    [[gnu::always_inline]] static bool start(Thread& thread, Call& call) {
        arch::store_ticks(call.start()[word::kTime]);
        if constexpr (N == 0) return arch::fence(), true;
        if (!indices_hold(&thread, thread.view)) [[unlikely]]
            return false;
        read_counters(thread.view, N, call.start() + word::kPageValues);
        return locks_sum_to(&thread, N, thread.view.lock_sum);
    }

    [[gnu::always_inline]] static Stopped stop(Thread& thread) {
        if constexpr (N == 0) {
            arch::fence();
        } else {
            if (!indices_hold(&thread, thread.view)) [[unlikely]]
                return Stopped::stale;
            read_counters(thread.view, N, thread.stop_raw);
        }
        arch::store_ticks(thread.stop_ticks);
        return locks_sum_to(&thread, N, thread.view.lock_sum) ? Stopped::done : Stopped::interrupted;
    }

    [[gnu::always_inline]] static bool stop_afresh(Thread& thread) {
        return thread.counters.try_pages(&thread, N, thread.ledger.now);
    }

    [[gnu::always_inline]] static bool works(const Thread&, Call&) { return true; }

    template <class Keep>
    [[gnu::always_inline]] static void add_call(Thread& thread, Slot& slot, const totals::Update& update,
                                                Keep keep) {
        const uint64_t* start = slot.call.start();
        const uint64_t* spent_before = slot.call.spent_before(kWords);
        const Cost* costs = slot.costs;
        uint32_t* buckets = slot.buckets;
        update.add_column(0, buckets, thread.stop_ticks - start[word::kTime],
                          charge_pair(thread.ledger, costs, 0, spent_before[0]), keep);
        unrolled<N>(PERFREGION_STEP(i) {
            const uint64_t raw =
                (thread.stop_raw[i] - start[word::kPageValues + i]) & thread.view.counters[i].mask;
            update.add_column(i + 1, buckets, raw,
                              charge_pair(thread.ledger, costs, i + 1, spent_before[i + 1]), keep);
        });
    }

    [[gnu::always_inline]] static uint32_t columns(const Thread&) { return N + 1; }
    [[gnu::always_inline]] static uint64_t counted(const Thread&, Call&) { return (2U << N) - 1; }
    [[gnu::always_inline]] static void resume(Thread&) {}
};

struct General {
    static constexpr Gate kGate = kGeneralGate;
    static constexpr bool kCanBeInterrupted = false;

    [[gnu::always_inline]] static void note_spent(Thread& thread, Call& call) {
        perfregion::note_spent(thread, marker_costs(thread), call);
    }

    [[gnu::always_inline]] static bool start(Thread& thread, Call& call) {
        thread.counters.start(call.start());
        return !thread.counters.needs_repair();
    }

    [[gnu::always_inline]] static Stopped stop(Thread& thread) {
        thread.counters.stop(thread.ledger.now);
        return Stopped::done;
    }

    [[gnu::always_inline]] static bool works(const Thread& thread, Call& call) {
        return thread.counters.working() && thread.counters.were_on(call.start(), thread.ledger.now);
    }

    template <class Keep>
    [[gnu::always_inline]] static void add_call(Thread& thread, Slot& slot, const totals::Update& update,
                                                Keep keep) {
        const Shape& shape = *thread.shape;
        const uint64_t* spent_before = slot.call.spent_before(shape.words);
        const Cost* costs = slot.costs;
        uint64_t* raw = thread.ledger.spare;
        shape.growth(slot.call.start(), thread.ledger.now, raw);
        for (uint32_t c = 0; c < shape.columns; ++c) {
            update.add_column(c, slot.buckets, raw[c], charge_pair(thread.ledger, costs, c, spent_before[c]),
                              keep);
        }
        for (uint32_t g = 0; g < shape.groups; ++g) {
            const layout::GroupTotal times = shape.times(slot.call.start(), thread.ledger.now, g);
            update.add_times(shape, g, times, times.enabled != 0);
        }
    }

    [[gnu::always_inline]] static uint32_t columns(const Thread& thread) { return thread.shape->columns; }

    [[gnu::always_inline]] static uint64_t counted(const Thread& thread, Call& call) {
        return thread.shape->counted(call.start(), thread.ledger.now);
    }

    [[gnu::always_inline]] static void resume(Thread& thread) {
        if (thread.counters.toggled() && thread.tree.anything_open())
            thread.counters.start(thread.ledger.now);
    }
};

template <class R>
[[gnu::always_inline]] inline void start(Call& call, Thread& thread) {
    if (!R::start(thread, call)) [[unlikely]]
        return restart(call, thread);
    thread.open_gate(R::kGate);
}

template <class R>
[[gnu::always_inline]] inline void begin_on(const char* name, Thread& thread) {
    Slot* parent = thread.tree.top;
    const LiteralCache::Entry& entry = thread.literals.entry(parent, name);
    if (entry.name != name || entry.parent != parent) [[unlikely]]
        return begin_slowly(name, thread);
    Slot& slot = *entry.slot;
    push(thread, slot, name, PERFREGION_CALLER_STACK);
    ++slot.node->begun;
    R::note_spent(thread, slot.call);
    return start<R>(slot.call, thread);
}

// Apart from end(), so that the registers it needs are not shuffled inside the bracket.
template <class R, bool KeepsSeries>
[[gnu::noinline]] void finish(const char* name, uint64_t ops, Thread& thread) {
    Slot& slot = *thread.tree.top;
    Series& series = thread.tree.series;
    if (slot.open_as != name || !R::works(thread, slot.call) || (KeepsSeries && !series.has_room()))
        [[unlikely]]
        return end_slowly(name, ops, thread);
    thread.tree.top = slot.parent;
    slot.name->last = slot.node;
    const totals::Update update(*slot.node, ops);
    if constexpr (KeepsSeries) {
        int64_t* values = series.begin_entry(slot.call.start()[word::kTime], ops);
        R::add_call(thread, slot, update,
                    [values](uint32_t column, int64_t value) { values[column] = value; });
        update.commit();
        series.end_entry(slot.offset, R::counted(thread, slot.call), R::columns(thread));
    } else {
        R::add_call(thread, slot, update, [](uint32_t, int64_t) {});
        update.commit();
    }
    R::resume(thread);
    thread.open_gate(R::kGate);
}

template <class R>
[[gnu::noinline]] void end_afresh(const char* name, uint64_t ops, Thread& thread) {
    if (!R::stop_afresh(thread)) thread.counters.read_in_place_of_pages(thread.ledger.now);
    return end_late(name, ops, thread);
}

template <class R, bool KeepsSeries>
[[gnu::always_inline]] inline void end_on(const char* name, uint64_t ops, Thread& thread) {
    const Stopped stopped = R::stop(thread);
    if constexpr (R::kCanBeInterrupted) {
        if (stopped == Stopped::stale && !thread.ledger.late_read_unknown) [[unlikely]]
            return end_afresh<R>(name, ops, thread);
        if (stopped != Stopped::done) [[unlikely]]
            return end_by_read(name, ops, thread);
    }
    return finish<R, KeepsSeries>(name, ops, thread);
}

template <class R>
void begin(const char* name) {
    Thread& thread = *current_thread;
    if (!arch::take_flag(thread.gates[R::kGate])) [[unlikely]]
        return begin_anywhere(name);
    return begin_on<R>(name, thread);
}

template <class R, bool KeepsSeries>
void end(const char* name, uint64_t ops) {
    Thread& thread = *current_thread;
    if (!arch::take_flag(thread.gates[R::kGate])) [[unlikely]]
        return end_anywhere(name, ops);
    return end_on<R, KeepsSeries>(name, ops, thread);
}

template <class R, bool KeepsSeries>
constexpr Reader kReader{
    R::kGate, KeepsSeries, begin<R>, end<R, KeepsSeries>, begin_on<R>, end_on<R, KeepsSeries>, start<R>};

template <class R>
const Reader* reader(bool series) {
    return series ? &kReader<R, true> : &kReader<R, false>;
}

}  // namespace

const Reader* tuned_reader(uint32_t counters, bool series) {
    static constexpr auto kReaders = []<uint32_t... N>(std::integer_sequence<uint32_t, N...>) {
        return std::array{&reader<Tuned<N>>...};
    }
    (std::make_integer_sequence<uint32_t, kMaxTunedCounters + 1>{});
    return counters < kReaders.size() ? kReaders[counters](series) : nullptr;
}

const Reader& general_reader(bool series) { return *reader<General>(series); }

[[gnu::noinline]] void begin_anywhere(const char* name) {
    if (Thread* thread = admit(true)) return thread->reader->begin_on(name, *thread);
}

[[gnu::noinline]] void end_anywhere(const char* name, uint64_t ops) {
    if (Thread* thread = admit(false)) return thread->reader->end_on(name, ops, *thread);
}

void begin_sampled(const char* name) {
    Thread* thread = admit(true);
    if (thread == nullptr) return;
    const LiteralCache::Entry& entry = thread->literals.entry(thread->tree.top, name);
    if (entry.name != name || entry.parent != thread->tree.top) return begin_slowly(name, *thread);
    if (entry.slot->take_turn(thread->tree.settings().sampling))
        return thread->reader->begin_on(name, *thread);
    push(*thread, *entry.slot, name, PERFREGION_CALLER_STACK);
    thread->open_gate();
}

void end_sampled(const char* name, uint64_t ops) {
    if (Thread* thread = admit(false)) return end_unless_skipped(name, ops, *thread);
}

}  // namespace perfregion
