// SPDX-License-Identifier: GPL-2.0-or-later
#include "innermost.h"

#include "core.h"
#include "hot_counts.h"

static RegionLayout offsets;

void name_regions(Addr state, const RegionLayout* layout) {
    core.hot.state = state;
    offsets = *layout;
}

static UWord word_at(Addr address) { return *(const UWord*)address; }

// A signal handler that interrupts a marker has a state of its own. 0 if no region is open.
static Addr innermost_slot(void) {
    Addr slot = 0;
    for (Addr state = word_at(core.hot.state); state != 0; state = word_at(state + offsets.interrupting)) {
        const Addr top = word_at(state + offsets.top);
        if (top != 0 && word_at(top + offsets.node_offset) != 0) slot = top;
    }
    return slot;
}

// A call that outlives the region around it moves to another slot, but still adds to the first one's node.
static RegionCall call_in(Addr slot) {
    const Bool has_owner = word_at(slot + offsets.open_as) == offsets.settled;
    const Addr owner = has_owner ? word_at(slot + offsets.owner) : slot;
    const Addr record = word_at(owner + offsets.record);
    return (RegionCall){.node = word_at(owner + offsets.node_offset),
                        .started = word_at(slot + offsets.started),
                        .calls = (const ULong*)(record + offsets.calls),
                        .inner_calls = (const ULong*)(record + offsets.inner_calls)};
}

void on_leaving_library(void) {
    if (core.hot.last_row != NULL) core.hot.last_row->leads_to_library = True;
    core.hot.last_row = NULL;
    // The library is calling others on its own behalf, and its state may be half made.
    if (*core.mute_flag) return count_nowhere();
    const Addr slot = core.hot.state != 0 ? innermost_slot() : 0;
    if (slot == 0 || *(const UChar*)(slot + offsets.skipped)) return count_outside_regions();
    count_in_region(call_in(slot));
}
