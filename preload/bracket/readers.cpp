// The hot path. Every call between these functions is a jump, so that start() returns straight to the
// program and end() reads before it saves a register. docs/internals/architecture.md shows the assembly.
#include "preload/bracket/readers.hpp"

#include <array>
#include <type_traits>
#include <utility>

#include "preload/bracket/slow_path.hpp"
#include "preload/bracket/steps.hpp"
#include "preload/counters/overlap.hpp"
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
[[gnu::always_inline]] inline uint64_t charge_pair(Ledger& ledger, const Cost* costs, size_t column,
                                                   const uint64_t& spent_before) {
    const uint64_t spent = arch::exchange_add(ledger.spent[column], costs[column].pair);
    return opaque(spent - spent_before);
}

using Stopped = View::Stopped;

// A reader has two parts: how it takes its snapshots, and how it adds their difference to the totals.

// Column i + 1 is the i-th counter of the only group.
template <uint32_t N>
struct OneGroup {
    static constexpr uint32_t kWords = word::kFirstGroup + (N == 0 ? 0 : word::kValues + N);

    [[gnu::always_inline]] static void note_spent(Thread& thread, Call& call) {
        unrolled<N + 1>(PERFREGION_STEP(c) {
            call.spent_before(kWords)[c] = thread.ledger.spent[c] - marker_costs(thread)[c].overhead;
        });
    }

    [[gnu::always_inline]] static bool works(const Thread&, Call&) { return true; }

    template <class Keep>
    [[gnu::always_inline]] static void add_call(Thread& thread, Slot& slot, const totals::Update& update,
                                                Keep keep) {
        const uint64_t* start = slot.call.start();
        const uint64_t* spent_before = slot.call.spent_before(kWords);
        const Cost* costs = slot.costs;
        uint32_t* buckets = slot.buckets;
        update.add_column(0, buckets, thread.raw_snapshot[raw::kTicks] - start[raw::kTicks],
                          charge_pair(thread.ledger, costs, 0, spent_before[0]), keep);
        unrolled<N>(PERFREGION_STEP(i) {
            const uint64_t growth = thread.raw_snapshot[raw::kCounters + i] - start[raw::kCounters + i];
            update.add_column(i + 1, buckets, growth & thread.view.terms[i + 1].mask,
                              charge_pair(thread.ledger, costs, i + 1, spent_before[i + 1]), keep);
        });
    }

    [[gnu::always_inline]] static uint32_t columns(const Thread&) { return N + 1; }
    [[gnu::always_inline]] static uint64_t counted(const Thread&, Call&) { return (2U << N) - 1; }
    [[gnu::always_inline]] static void resume(Thread&) {}
};

// The view says how each column follows from the raw snapshots. `Software` is the number of events if they
// are one group of software events, which is what a machine without a PMU counts. Otherwise it is 0.
template <uint32_t Software>
struct ByTerms {
    static constexpr uint32_t kWords = OneGroup<Software>::kWords;

    [[gnu::always_inline]] static void note_spent(Thread& thread, Call& call) {
        if constexpr (Software != 0) return OneGroup<Software>::note_spent(thread, call);
        perfregion::note_spent(thread, marker_costs(thread), call);
    }

    [[gnu::always_inline]] static uint32_t columns(const Thread& thread) {
        return Software != 0 ? Software + 1 : thread.shape->columns;
    }

    [[gnu::always_inline]] static bool works(const Thread&, Call&) { return true; }

    template <class Keep>
    [[gnu::always_inline]] static void add_call(Thread& thread, Slot& slot, const totals::Update& update,
                                                Keep keep) {
        const Shape& shape = *thread.shape;
        const View& view = thread.view;
        const uint64_t* start = slot.call.start();
        const uint64_t* spent_before = slot.call.spent_before(Software != 0 ? kWords : shape.words);
        const Cost* costs = slot.costs;
        uint32_t* buckets = slot.buckets;
        const uint64_t ticks = thread.raw_snapshot[raw::kTicks] - start[raw::kTicks];
        update.add_column(0, buckets, ticks, charge_pair(thread.ledger, costs, 0, spent_before[0]), keep);
        const auto add_column = [&](size_t c) __attribute__((always_inline)) {
            const View::Term& term = view.terms[c];
            const uint64_t growth = (thread.raw_snapshot[term.word] - start[term.word]) & term.mask;
            update.add_column(c, buckets, scaled(growth, term.scale),
                              charge_pair(thread.ledger, costs, c, spent_before[c]), keep);
        };
        if constexpr (Software != 0) return unrolled<Software>(PERFREGION_STEP(i) { add_column(i + 1); });
        const size_t columns = shape.columns;
        for (size_t c = 1; c < columns; ++c) add_column(c);
        for (uint32_t g = 0; g < shape.alternating_groups; ++g) {
            const uint64_t on_cpu = scaled(ticks, view.terms[layout::kTimeColumn].scale) + 1;
            update.add_times(shape, g, {on_cpu, on_cpu * (view.running() >> g & 1)}, true);
        }
    }

    [[gnu::always_inline]] static uint64_t counted(const Thread& thread, Call&) {
        return thread.view.counted();
    }
    [[gnu::always_inline]] static void resume(Thread&) {}
};

template <bool OfTeam>
struct BySnapshots {
    [[gnu::always_inline]] static void note_spent(Thread& thread, Call& call) {
        perfregion::note_spent(thread, marker_costs(thread), call);
    }
    [[gnu::always_inline]] static uint32_t columns(const Thread& thread) { return thread.shape->columns; }

    // The slow path sees to time off the CPU, and to a move to another core type. No branch.
    [[gnu::always_inline]] static bool works(const Thread& thread, Call& call) {
        const Counters& counters = thread.counters;
        const uint64_t* now = thread.ledger.now;
        const OffCpu off =
            OfTeam ? counters.off_cpu_in_team(call.start(), now) : counters.off_cpu(call.start(), now);
        const uint64_t irregular =
            off.switches | (thread.shape->ran(call.start(), now) & thread.ledger.foreign);
        return counters.working() && counters.were_on(call.start(), now) && irregular == 0;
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
            uint64_t cost = charge_pair(thread.ledger, costs, c, spent_before[c]);
            if constexpr (OfTeam) cost += shape.cost_of_team_reads(slot.call.start(), thread.ledger.now, c);
            update.add_column(c, slot.buckets, raw[c], cost, keep);
        }
        for (uint32_t g = 0; g < shape.groups; ++g) {
            const layout::GroupTotal times = shape.times(slot.call.start(), thread.ledger.now, g);
            update.add_times(shape, g, times, times.enabled != 0);
        }
    }

    [[gnu::always_inline]] static uint64_t counted(const Thread& thread, Call& call) {
        return thread.shape->counted(call.start(), thread.ledger.now);
    }

    [[gnu::always_inline]] static void resume(Thread& thread) {
        if (thread.counters.toggled() && thread.tree.anything_open())
            thread.counters.start(thread.ledger.now);
    }
};

// The slow path notes a call that overlaps another thread's.
struct ByTeamSnapshots : BySnapshots<true> {
    [[gnu::always_inline]] static bool works(const Thread& thread, Call& call) {
        return BySnapshots::works(thread, call) &&
               !thread.shape->others_ran_markers(call.start(), thread.ledger.now);
    }
};

// No counter at all.
struct ClockReader {
    static constexpr Gate kGate = kTunedGate;
    using Sums = OneGroup<0>;

    [[gnu::always_inline]] static bool start(Thread&, Call& call) {
        arch::await_stores();
        arch::fence();
        arch::store_ticks(call.start()[raw::kTicks]);
        arch::fence();
        return true;
    }

    [[gnu::always_inline]] static Stopped stop(Thread& thread) {
        arch::await_loads();
        arch::fence();
        arch::store_ticks(thread.raw_snapshot[raw::kTicks]);
        arch::await_ticks();
        return Stopped::done;
    }
};

// Any events, with no system call while the view holds. It reads N hardware counters.
template <uint32_t N, class Totals>
struct PageReader {
    static constexpr Gate kGate = kTunedGate;
    static constexpr bool kHasRing = !std::is_same_v<Totals, OneGroup<N>>;
    using Sums = Totals;

    [[gnu::always_inline]] static bool start(Thread& thread, Call& call) {
        return thread.view.start<N, kHasRing>(call.start());
    }
    [[gnu::always_inline]] static Stopped stop(Thread& thread) {
        return thread.view.stop<N, kHasRing>(thread.raw_snapshot);
    }
};

struct SystemCallReader {
    static constexpr Gate kGate = kGeneralGate;
    using Sums = BySnapshots<false>;

    [[gnu::always_inline]] static bool start(Thread& thread, Call& call) {
        thread.counters.start(call.start());
        return !thread.counters.needs_repair();
    }

    [[gnu::always_inline]] static Stopped stop(Thread& thread) {
        thread.counters.stop(thread.ledger.now);
        return Stopped::done;
    }
};

struct TeamReader {
    static constexpr Gate kGate = kGeneralGate;
    using Sums = ByTeamSnapshots;

    [[gnu::always_inline]] static bool start(Thread& thread, Call& call) {
        overlap::count_marker();
        return SystemCallReader::start(thread, call);
    }

    [[gnu::always_inline]] static Stopped stop(Thread& thread) {
        const Stopped stopped = SystemCallReader::stop(thread);
        overlap::count_marker();
        return stopped;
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
    const uint64_t key = thread.key_of(name);
    const Child& entry = thread.tree.top->children.probe(key);
    if (entry.key != key) [[unlikely]]
        return begin_slowly(name, thread);
    Slot& slot = *entry.slot;
    push(thread, slot, name, PERFREGION_CALLER_STACK);
    ++slot.node->begun;
    R::Sums::note_spent(thread, slot.call);
    return start<R>(slot.call, thread);
}

// Apart from end(), so that the registers it needs are not shuffled inside the bracket.
template <class Sums, Gate ReadersGate, bool KeepsSeries>
[[gnu::noinline]] void finish(const char* name, uint64_t ops, Thread& thread) {
    Slot& slot = *thread.tree.top;
    Series& series = thread.tree.series;
    if (slot.open_as != name || !Sums::works(thread, slot.call) || (KeepsSeries && !series.has_room()))
        [[unlikely]]
        return end_slowly(name, ops, thread);
    thread.tree.top = slot.parent;
    slot.name->last = slot.node;
    const totals::Update update(*slot.node, ops);
    if constexpr (KeepsSeries) {
        int64_t* values = series.begin_entry(slot.call.start()[word::kTime], ops);
        Sums::add_call(thread, slot, update,
                       [values](uint32_t column, int64_t value) { values[column] = value; });
        update.commit();
        series.end_entry(slot.offset, Sums::counted(thread, slot.call), Sums::columns(thread));
    } else {
        Sums::add_call(thread, slot, update, [](uint32_t, int64_t) {});
        update.commit();
    }
    Sums::resume(thread);
    thread.open_gate(ReadersGate);
}

template <class R, bool KeepsSeries>
[[gnu::always_inline]] inline void end_on(const char* name, uint64_t ops, Thread& thread) {
    const Stopped stopped = R::stop(thread);
    if (stopped == Stopped::stale) [[unlikely]]
        return end_by_detour(name, ops, thread, Detour::stale_end);
    if (stopped == Stopped::interrupted) [[unlikely]]
        return end_by_detour(name, ops, thread, Detour::interrupted_end);
    return finish<typename R::Sums, R::kGate, KeepsSeries>(name, ops, thread);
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

template <Gate ReadersGate>
void skip(Thread& thread) {
    thread.open_gate(ReadersGate);
}

template <class R, bool KeepsSeries>
constexpr Reader kReader{
    R::kGate, KeepsSeries,   begin<R>, end<R, KeepsSeries>, begin_on<R>, end_on<R, KeepsSeries>,
    start<R>, skip<R::kGate>};

template <class R>
const Reader& reader(bool series) {
    return series ? kReader<R, true> : kReader<R, false>;
}

// The most hardware counters that a reader is unrolled for.
constexpr uint32_t kMaxUnrolled = 8;

template <uint32_t N>
const Reader& page_reader_of(const Shape& shape, bool series) {
    if constexpr (N == 0) {
        if (shape.groups == 1 && shape.columns == 2) return reader<PageReader<0, ByTerms<1>>>(series);
        if (shape.groups == 1 && shape.columns == 3) return reader<PageReader<0, ByTerms<2>>>(series);
    } else {
        if (shape.groups == 1 && shape.alternating_groups == 0)
            return reader<PageReader<N, OneGroup<N>>>(series);
    }
    return reader<PageReader<N, ByTerms<0>>>(series);
}

}  // namespace

const Reader& page_reader(const Shape& shape, bool cpu_clock, bool series) {
    static constexpr auto kBySize = []<uint32_t... N>(std::integer_sequence<uint32_t, N...>) {
        return std::array{&page_reader_of<N>...};
    }
    (std::make_integer_sequence<uint32_t, kMaxUnrolled + 1>{});
    const uint32_t size = shape.largest_hardware_group;
    if (cpu_clock && size <= kMaxUnrolled) return kBySize[size](shape, series);
    return reader<PageReader<View::kAnySize, ByTerms<0>>>(series);
}

const Reader& clock_reader(bool series) { return reader<ClockReader>(series); }

const Reader& system_call_reader(bool series) { return reader<SystemCallReader>(series); }

const Reader& team_reader(bool series) { return reader<TeamReader>(series); }

[[gnu::noinline]] void begin_anywhere(const char* name) {
    if (Thread* thread = admit(true)) return thread->reader->begin_on(name, *thread);
}

[[gnu::noinline]] void end_anywhere(const char* name, uint64_t ops) {
    if (Thread* thread = admit(false)) return thread->reader->end_on(name, ops, *thread);
}

void begin_thinned(const char* name) {
    Thread* thread = admit(true);
    if (thread == nullptr) return;
    const uint64_t key = thread->key_of(name);
    const Child& entry = thread->tree.top->children.probe(key);
    if (entry.key != key) return begin_slowly(name, *thread);
    if (entry.slot->take_turn(thread->tree.settings().varies_calls))
        return thread->reader->begin_on(name, *thread);
    push(*thread, *entry.slot, name, PERFREGION_CALLER_STACK);
    return thread->skip(*thread);
}

void end_thinned(const char* name, uint64_t ops) {
    if (Thread* thread = admit(false)) return end_unless_skipped(name, ops, *thread);
}

}  // namespace perfregion
