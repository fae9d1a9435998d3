// Steps that markers and hooked calls share. All of them hold the thread's gate.
#pragma once
#include <cstdint>

#include "preload/bracket/thread.hpp"

namespace perfregion {

inline const Cost* marker_costs(const Thread& thread) {
    return thread.ledger.costs.of[index_of(Origin::marker)];
}

[[gnu::always_inline]] inline void charge(Thread& thread, const Cost* costs, uint64_t Cost::*part) {
    const uint32_t columns = thread.shape->columns;
    if (columns == 0) __builtin_unreachable();  // time has one
    for (uint32_t c = 0; c < columns; ++c) thread.ledger.spent[c] += costs[c].*part;
}

[[gnu::always_inline]] inline void note_spent(const Thread& thread, const Cost* costs, Call& call) {
    uint64_t* spent_before = call.spent_before(thread.shape->words);
    const uint32_t columns = thread.shape->columns;
    for (uint32_t c = 0; c < columns; ++c) spent_before[c] = thread.ledger.spent[c] - costs[c].overhead;
}

[[gnu::always_inline]] inline void push(Thread& thread, Slot& slot, const char* name, uintptr_t stack) {
    thread.tree.top = &slot;
    slot.open_as = name;
    slot.call.place.stack = stack;
}

[[gnu::always_inline]] inline void end_unless_skipped(const char* name, uint64_t ops, Thread& thread) {
    const Slot& top = *thread.tree.top;
    if (!top.call.skipped) [[likely]]
        return thread.reader->end_on(name, ops, thread);
    // Keeps the test of the name second: first, it would lengthen the bracket for some calls and not others.
    asm volatile("" ::: "memory");
    if (top.open_as != name) return thread.reader->end_on(name, ops, thread);
    thread.tree.top = top.parent;
    charge(thread, top.costs, &Cost::skipped_pair);
    return thread.skip(thread);
}

}  // namespace perfregion
