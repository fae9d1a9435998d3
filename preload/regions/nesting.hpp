// What a begin or an end does to the tree, in every case: new names, recursion, crossed pairs, and
// calls abandoned by longjmp or an exception. All open calls are settled (see bracket/ledger.hpp).
#pragma once
#include <cstdint>

#include "preload/counters/counters.hpp"
#include "preload/regions/tree.hpp"

namespace perfregion {

struct Start {
    const char* name;  // or a hook
    Place place;       // `code` is the return address
    uint64_t ops = 0;
};

// Returns the call to start: the tree's spare one, if this begin is not measured.
Call& open_region(Tree& tree, const Start& start);
// Adds a call, which has no end of its own, to an open region.
void add_inner_call(Tree& tree, const Start& start, const Counters& counters);

// In place of a number: the operations that the call began with.
inline constexpr uint64_t kOpsOfBegin = UINT64_MAX;

struct Stop {
    uint64_t ops;
    uintptr_t stack;
    const uint64_t* snapshot;
    const uint64_t* spent;
    Incidents incidents;
    uint64_t unknown_columns;  // whose markers' cost is not known
    const Counters* counters;
    // See inherited_names().
    uint64_t inherited;
};

void close_region(Tree& tree, const char* name, const Stop& stop);

// When the thread ends, it is known which begins were abandoned. Regions that began further up the stack than
// such a one were not inside it, and lose it from their paths.
void correct_paths(Tree& tree);

// The counters have changed under the calls that are open.
void miss_open_calls(Tree& tree);

// A one-word Bloom filter of the open regions' names. A forked child keeps its parent's, so that ending
// such a region is not taken for a mistake.
uint64_t inherited_names(const Tree& tree);

}  // namespace perfregion
