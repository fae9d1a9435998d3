// SPDX-License-Identifier: GPL-2.0-or-later
// Finds a thread's innermost region in the library's own state, so that a marker need not say it.
#pragma once
#include <pub_tool_basics.h>

// The order is the protocol; README.md explains it. All but `settled` are offsets.
typedef struct {
    UWord top, interrupting;                                      // in a thread's state
    UWord open_as, owner, skipped, started, node_offset, record;  // in a slot
    UWord calls, inner_calls;                                     // in a node's record
    Addr settled;
} RegionLayout;

// `state` is the address of the running thread's pointer to its state.
void name_regions(Addr state, const RegionLayout* layout);

// Generated code calls this. Only the library's code changes the innermost region.
void on_leaving_library(void);
