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
} Machine;

typedef struct {
    ULong counts[COUNTERS];
    // In the program's memory. While it is not 0, the library is calling others on its own behalf.
    const UChar* mute_flag;
    // While this is not 0, the models see nothing. It is `mute_flag`, except in getenv.
    const UChar* muted;
    Cache l1d, l1i, l2, llc, dtlb;
    Predictor* predictor;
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
