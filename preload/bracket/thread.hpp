// All that a thread's markers touch. A forked child finds it zeroed: gates shut, and not alive.
#pragma once
#include <algorithm>
#include <cstdint>

#include "common/sampling/owners.hpp"
#include "preload/bracket/ledger.hpp"
#include "preload/counters/view.hpp"
#include "preload/regions/last.hpp"
#include "preload/regions/literals.hpp"
#include "preload/regions/tree.hpp"
#include "preload/sites/label.hpp"

namespace perfregion {

struct Thread;

// A marker takes the gate of the reader that it was compiled for, and opens it again as it leaves. That
// one test turns away a thread that is new, forked, served by another reader, or already in a marker.
enum Gate : uint8_t { kTunedGate, kGeneralGate };

// The seam between the markers and the ways to read counters.
struct Reader {
    Gate gate;
    bool keeps_series;
    // For the program to call.
    void (*begin)(const char* name);
    void (*end)(const char* name, uint64_t ops);
    // For a caller that holds the gate.
    void (*begin_on)(const char* name, Thread& thread);
    void (*end_on)(const char* name, uint64_t ops, Thread& thread);
    void (*start)(Call& call, Thread& thread);
    void (*skip)(Thread& thread);  // ends a marker of a call that is not measured
};

// Where a thread notes its innermost region under --hot: see common/sampling/owners.hpp. Without a ring all
// of it leads to unused words, so that markers cost the same.
struct OwnerNotes {
    const volatile uint64_t* head;
    const volatile uint64_t* tail;
    volatile uint64_t* slots;
    size_t slot_mask;
    uint64_t most_waiting_bytes;
    uint64_t unused[1 + sampling::kNotesInSlot];

    void use_no_ring() { *this = {unused, unused, unused + 1, 0, UINT64_MAX, {}}; }
};

struct Thread {
    uint8_t gates[2];
    bool alive;
    int tid;
    const Reader* reader;  // null until the first marker
    uint64_t salt;         // in the keys of the regions' children, so that changing it forgets them all

    uint64_t raw_snapshot[raw::kMaxWords];  // at an end
    View view;

    Tree tree;
    Ledger ledger;
    Counters counters;
    const Shape* shape;
    Thread* interrupting;    // serves signal handlers that interrupt this one's markers
    uintptr_t holder_stack;  // in such a state, of the marker that last took its gate
    // What the slow path needs to know of a hooked call's end.
    uintptr_t hook_stack;
    uint64_t hook_ops;
    uint64_t lap_ops[kMaxLaps + 1];  // of the laps that are open; the last is calibration's
    uintptr_t own_stacks[16];        // see is_on_own_stack()
    bool slow_path_only;
    LastCache last_cache;
    const Reader* plain_reader;  // the one behind `reader` under --hot, and else null
    OwnerNotes owner_notes;
    void (*skip)(Thread& thread);  // the reader's, one load nearer
    LabelWriter label_writer;

    [[gnu::always_inline]] uint64_t key_of(const char* name) const {
        return reinterpret_cast<uintptr_t>(name) ^ salt;
    }
    void remember_top(const char* name, const Site* site = nullptr) {
        const uint64_t current = __atomic_load_n(&salt, __ATOMIC_RELAXED);
        tree.remember_top(reinterpret_cast<uintptr_t>(name) ^ current, current, site);
    }
    // Any thread may call these: they only ever cause a miss.
    void forget_children() { __atomic_fetch_add(&salt, kHashFactor, __ATOMIC_RELAXED); }
    // After this, nothing is found by the address of its name.
    void forget_literals() {
        forget_children();
        last_cache.forget_all();
    }

    // Only a call that begins on the fast path can end on it, and only a remembered name begins there.
    void allow_fast_path(bool allowed) {
        if (!allowed && !slow_path_only) forget_children();
        slow_path_only = !allowed;
    }
    bool may_begin_fast(const Call& call) const { return !slow_path_only && tree.may_begin_fast(call); }

    void open_gate() { open_gate(reader->gate); }
    [[gnu::always_inline]] void open_gate(Gate gate) {
        asm volatile("" ::: "memory");
        *static_cast<volatile uint8_t*>(&gates[gate]) = 1;
    }
};

// Never null: a thread starts at one whose gates are shut.
PERFREGION_THREAD_LOCAL extern Thread* current_thread;

// See inherited_names().
PERFREGION_THREAD_LOCAL extern uint64_t names_open_at_fork;

// The calls from the markers up into threads/.
// Makes the state that admit() did not find.
Thread* make_state(bool is_begin);
// Brings counters that need it back to work, or gives them up, and gives the ledger the costs for the groups
// that are running. May change the thread's reader.
void repair(Thread& thread);
// Under --hot, in a pause.
void drain_ring(Thread& thread);
// Now and then, when the kernel has been asked anyway: brings up to date what a killed process would lack.
void checkpoint(Thread& thread);
// Only the process's CPU time. It is for the other slow ends, since a region may have a single call.
void checkpoint_process(Thread& thread);

// Finds this thread's state, whatever its reader, and takes its gate.
[[gnu::always_inline]] inline Thread* admit_if_set_up() {
    Thread* thread = current_thread;
    if (thread->reader == nullptr) return nullptr;
    if (arch::take_flag(thread->gates[thread->reader->gate])) [[likely]]
        return thread;
    while ((thread = thread->interrupting) != nullptr && thread->reader != nullptr) {
        if (!arch::take_flag(thread->gates[thread->reader->gate])) continue;
        thread->holder_stack = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
        return thread;
    }
    return nullptr;
}

// Makes the state if need be. Null: ignore the marker.
[[gnu::always_inline]] inline Thread* admit(bool is_begin) {
    Thread* thread = admit_if_set_up();
    return thread != nullptr ? thread : make_state(is_begin);
}

}  // namespace perfregion
