// Under --hot, tells which region is innermost on a thread.
#pragma once
#include "common/sampling/owners.hpp"
#include "preload/bracket/thread.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {

// Every change of the innermost region comes here, perhaps more than once, and possibly just before `top`
// changes. The root stands for no region. Outside a pause this must cost a constant, so it has no branch.
[[gnu::always_inline]] inline void publish_innermost(Thread& thread, const Slot& innermost) {
    const OwnerNotes& notes = thread.owner_notes;
    const uint64_t head = *notes.head;
    notes.slots[sampling::slot_of(head, notes.slot_mask)] = sampling::note_of(head, innermost.offset);
}

// Whether the thread had better empty its ring itself.
[[gnu::always_inline]] inline bool ring_is_filling(const Thread& thread) {
    const OwnerNotes& notes = thread.owner_notes;
    return *notes.head - *notes.tail > notes.most_waiting_bytes;
}

}  // namespace perfregion
