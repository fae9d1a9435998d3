// SPDX-License-Identifier: GPL-2.0-or-later
// The counts of --hot: a row for each block of code in each region.
#pragma once
#include "core.h"
#include "modules.h"

#include <pub_tool_hashtable.h>

// An instruction, or the part of one that lies before or after an exit of its block.
typedef struct {
    Place place;
    UShort amounts[STATIC_COUNTERS];  // each time that it runs
    // It counts the runs of itself and of the steps since the last such one. A word, so that there is no
    // padding.
    UWord counts_runs;
} Step;

typedef struct {
    VgHashNode link;  // its key is the block's address
    // Generated code keeps to `row` for as long as this is the thread's `call`.
    const OpenCall* call;
    struct Row* row;
    UInt step_count;
    Step steps[];
} Block;

typedef struct Row {
    VgHashNode link;
    Block* block;
    UWord node;
    const OpenCall* call;      // null, unless the counts wait for this call to finish
    struct Row* next_of_call;  // while `is_in_call`
    Bool is_in_call;
    Bool leads_to_library;
    ULong cells[];  // machine.cells_per_step for each step
} Row;

// What the library has open on a thread.
typedef struct {
    UWord node;
    ULong started;  // differs from call to call
    // In the program's memory. Their difference grows when a call finishes.
    const ULong* calls;
    const ULong* inner_calls;
} RegionCall;

void prepare_hot_counts(void);
// Code that is translated again gets the block that it had.
Block* block_for(Addr address, const Step* steps, UInt count);

// Where the running thread's counts go from now on.
void count_in_region(RegionCall region);
void count_outside_regions(void);
void count_nowhere(void);

// Generated code calls this when the block's `call` is not the thread's.
void choose_row(Block* block);

// `node` is 0 outside every region, and for a call that has not finished.
void for_each_row(void (*visit)(const Row* row, UWord node));
// For the child of a fork.
void forget_hot_counts(void);
