// SPDX-License-Identifier: GPL-2.0-or-later
// The simulated core that each thread has to itself, so that its counts do not depend on scheduling.
#pragma once
#include "cache.h"
#include "predictor.h"

// The numbers are the protocol: the library asks for counters by them.
typedef enum {
    INSTRUCTIONS,
    BRANCHES,
    LOADS,
    STORES,
    BRANCH_MISSES,
    L1D_LOAD_MISSES,
    L1D_STORE_MISSES,
    L1I_MISSES,
    L2_MISSES,  // of all kinds, and so the references to the last level
    LLC_LOADS,
    LLC_LOAD_MISSES,
    LLC_MISSES,
    DTLB_LOAD_MISSES,
    DTLB_STORE_MISSES,
    L2_REFERENCES,
    COUNTERS
} Counter;

// How much an instruction adds to these is known when it is translated.
enum { STATIC_COUNTERS = STORES + 1 };

// With --hot, each instruction has cells: one for its runs, and one for each wanted counter that varies.
enum { RUNS_CELL = 0 };

typedef struct {
    Addr start;
    SizeT size;
} Range;

typedef struct {
    UInt counters;  // a bit for each that is wanted
    Geometry l1d, l1i, l2, llc, dtlb;
    // The models that those counters need.
    Bool has_l1d, has_l1i, has_l2, has_llc, has_dtlb, has_predictor;
    // The models see neither the profiler's library nor the program's arguments and environment.
    Range library, arguments;
    Range thunks;  // spans all that stand for a function
    Addr entry;    // the program's first instruction, after the loader's work
    Bool is_hot;
    UInt cells_per_step;
    UChar cell_of[COUNTERS];  // RUNS_CELL if it has none
} Machine;

typedef struct OpenCall OpenCall;

// A thread's part of --hot.
typedef struct {
    Addr state;            // see name_regions()
    OpenCall* call;        // null outside every region
    struct Row* last_row;  // of the last block that called or returned
} HotThread;

typedef struct {
    ULong counts[COUNTERS];
    // In the program's memory. While it is not 0, the library is calling others on its own behalf.
    const UChar* mute_flag;
    // While this is not 0, the models see nothing. It is `mute_flag`, except in getenv.
    const UChar* muted;
    Cache l1d, l1i, l2, llc, dtlb;
    Predictor* predictor;
    HotThread hot;
} Core;

extern Machine machine;
// The running thread's, at an address that generated code can use.
extern Core core;

static inline Bool wants(Counter counter) { return (machine.counters >> counter & 1) != 0; }
static inline Bool in_range(Range range, Addr address) { return address - range.start < range.size; }
static inline Bool in_library(Addr address) { return in_range(machine.library, address); }

void choose_models(void);
void core_create(Core* fresh);
void core_destroy(Core* old);

// Generated code calls these.
void on_program_entry(void);
void on_getenv_begin(void);
void on_getenv_end(void);
void on_load(Addr address, UWord size);
void on_store(Addr address, UWord size);
void on_fetch(UWord line);
void on_conditional_branch(Addr branch, UWord taken);
void on_indirect_branch(Addr branch, Addr target);

// The same for --hot, which also add to an instruction's cells.
void on_load_with_cells(Addr address, UWord size, ULong* cells);
void on_store_with_cells(Addr address, UWord size, ULong* cells);
void on_fetch_with_cells(UWord line, ULong* cells);
void on_conditional_branch_with_cells(Addr branch, UWord taken, ULong* cells);
void on_indirect_branch_with_cells(Addr branch, Addr target, ULong* cells);
