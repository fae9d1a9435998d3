// The bookkeeping that markers leave for later, so that what they do last is always the same.
#pragma once
#include "preload/bracket/thread.hpp"

namespace perfregion {

// Charges the last pause, and completes what the fast path left undone for the open calls. They can then only
// end on the slow path. It holds the thread's gate, and comes before any change to its view or its costs.
void settle(Thread& thread);

// Under --all-threads: what the thread itself added to each column while it did work of ours. The other
// threads did the program's meanwhile.
void own_growth(Thread& thread, const uint64_t* from, const uint64_t* to, uint64_t* by_column);
// Of such a growth, before it is added to `spent`: calls and totals take off those reads by themselves.
void leave_out_team_reads(const Shape& shape, const uint64_t* from, const uint64_t* to, uint64_t* by_column);

// View::adopt(), with its consequences for the ledger.
void adopt_snapshot(Thread& thread, uint64_t* snapshot);

// The program has switched all of the thread's events off or on, which changes none of their pages.
void notice_switched_events(Thread& thread, bool on);

}  // namespace perfregion
