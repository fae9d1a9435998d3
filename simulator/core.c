// SPDX-License-Identifier: GPL-2.0-or-later
#include "core.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

#include "hook_code.h"

Machine machine;
Core core;

void choose_models(void) {
    machine.has_llc = wants(LLC_LOAD_MISSES) || wants(LLC_MISSES);
    machine.has_l2 = machine.has_llc || wants(L2_MISSES) || wants(LLC_LOADS) || wants(L2_REFERENCES);
    machine.has_l1d = machine.has_l2 || wants(L1D_LOAD_MISSES) || wants(L1D_STORE_MISSES);
    machine.has_l1i = machine.has_l2 || wants(L1I_MISSES);
    machine.has_dtlb = wants(DTLB_LOAD_MISSES) || wants(DTLB_STORE_MISSES);
    machine.has_predictor = wants(BRANCH_MISSES);
    machine.cells_per_step = RUNS_CELL + 1;
    for (Counter counter = LOADS; counter < COUNTERS; ++counter) {
        if (wants(counter)) machine.cell_of[counter] = machine.cells_per_step++;
    }
}

void core_create(Core* fresh) {
    static const UChar never = 0;
    VG_(memset)(fresh, 0, sizeof *fresh);
    fresh->mute_flag = &never;
    fresh->muted = &never;
    if (machine.has_l1d) cache_create(&fresh->l1d, machine.l1d);
    if (machine.has_l1i) cache_create(&fresh->l1i, machine.l1i);
    if (machine.has_l2) cache_create(&fresh->l2, machine.l2);
    if (machine.has_llc) cache_create(&fresh->llc, machine.llc);
    if (machine.has_dtlb) cache_create(&fresh->dtlb, machine.dtlb);
    if (machine.has_predictor) fresh->predictor = VG_(calloc)("perfregion.predictor", 1, sizeof(Predictor));
}

void core_destroy(Core* old) {
    cache_destroy(&old->l1d);
    cache_destroy(&old->l1i);
    cache_destroy(&old->l2);
    cache_destroy(&old->llc);
    cache_destroy(&old->dtlb);
    if (old->predictor != NULL) VG_(free)(old->predictor);
    VG_(memset)(old, 0, sizeof *old);
}

// What the loader left in the models depends on paths and on the environment.
void on_program_entry(void) {
    cache_empty(&core.l1d);
    cache_empty(&core.l1i);
    cache_empty(&core.l2);
    cache_empty(&core.llc);
    cache_empty(&core.dtlb);
    if (core.predictor != NULL) VG_(memset)(core.predictor, 0, sizeof *core.predictor);
}

void on_getenv_begin(void) {
    static const UChar always = 1;
    core.muted = &always;
}

void on_getenv_end(void) { core.muted = core.mute_flag; }

static inline Bool is_hidden(Addr data) {
    return *core.muted || in_library(data) || in_range(machine.arguments, data);
}

// What is inlined with no cells has no code for them.
#define INLINED static inline __attribute__((always_inline))

// `amount` is 0 or 1.
INLINED void count(Counter counter, UWord amount, ULong* cells) {
    core.counts[counter] += amount;
    if (cells != NULL && amount != 0 && machine.cell_of[counter] != RUNS_CELL)
        ++cells[machine.cell_of[counter]];
}

INLINED void access_lower_levels(UWord line, Bool is_load, ULong* cells) {
    count(L2_REFERENCES, 1, cells);
    if (!machine.has_l2 || !cache_misses(&core.l2, line)) return;
    count(L2_MISSES, 1, cells);
    count(LLC_LOADS, is_load, cells);
    if (!machine.has_llc || !cache_misses(&core.llc, line)) return;
    count(LLC_MISSES, 1, cells);
    count(LLC_LOAD_MISSES, is_load, cells);
}

static void after_l1_miss_without_cells(UWord line, Bool is_load) {
    access_lower_levels(line, is_load, NULL);
}

static void after_l1_miss_with_cells(UWord line, Bool is_load, ULong* cells) {
    access_lower_levels(line, is_load, cells);
}

INLINED void after_l1_miss(UWord line, Bool is_load, ULong* cells) {
    cells == NULL ? after_l1_miss_without_cells(line, is_load)
                  : after_l1_miss_with_cells(line, is_load, cells);
}

// An access that spans two lines or pages misses once at most.
static __attribute__((noinline)) void access_data(Addr address, UWord size, Bool is_load, ULong* cells) {
    if (is_hidden(address)) return;
    const Addr last = address + size - 1;
    if (machine.has_dtlb) {
        Bool missed = False;
        for (UWord page = address >> machine.dtlb.line_bits; page <= last >> machine.dtlb.line_bits; ++page) {
            missed |= cache_misses(&core.dtlb, page);
        }
        if (missed) count(is_load ? DTLB_LOAD_MISSES : DTLB_STORE_MISSES, 1, cells);
    }
    if (machine.has_l1d) {
        Bool missed = False;
        for (UWord line = address >> machine.l1d.line_bits; line <= last >> machine.l1d.line_bits; ++line) {
            if (cache_misses(&core.l1d, line)) missed = True, after_l1_miss(line, is_load, cells);
        }
        if (missed) count(is_load ? L1D_LOAD_MISSES : L1D_STORE_MISSES, 1, cells);
    }
}

// The usual access lies in one line, and mostly that is its set's most recent, so that nothing changes.
INLINED void access_usually(Addr address, UWord size, Bool is_load, ULong* cells) {
    const UWord line = address >> machine.l1d.line_bits;
    if (UNLIKELY(machine.has_dtlb || (address + size - 1) >> machine.l1d.line_bits != line)) {
        return access_data(address, size, is_load, cells);
    }
    UWord* const set = cache_set(&core.l1d, line);
    if (*set == line || UNLIKELY(is_hidden(address))) return;
    if (!set_misses(&core.l1d, set, line)) return;
    count(is_load ? L1D_LOAD_MISSES : L1D_STORE_MISSES, 1, cells);
    after_l1_miss(line, is_load, cells);
}

INLINED void fetch_line(UWord line, ULong* cells) {
    if (*core.muted || !cache_misses(&core.l1i, line)) return;
    count(L1I_MISSES, 1, cells);
    after_l1_miss(line, False, cells);
}

INLINED void predict_direction(Addr branch, UWord taken, ULong* cells) {
    if (!*core.muted) count(BRANCH_MISSES, mispredicts_direction(core.predictor, branch, taken != 0), cells);
}

INLINED void predict_target(Addr branch, Addr target, ULong* cells) {
    if (*core.muted || in_library(target)) return;
    const Original* function = UNLIKELY(in_range(machine.thunks, target)) ? original_of(target) : NULL;
    if (function != NULL) target = function->address;
    count(BRANCH_MISSES, mispredicts_target(core.predictor, branch, target), cells);
}

void on_load(Addr address, UWord size) { access_usually(address, size, True, NULL); }
void on_store(Addr address, UWord size) { access_usually(address, size, False, NULL); }
void on_fetch(UWord line) { fetch_line(line, NULL); }
void on_conditional_branch(Addr branch, UWord taken) { predict_direction(branch, taken, NULL); }
void on_indirect_branch(Addr branch, Addr target) { predict_target(branch, target, NULL); }

void on_load_with_cells(Addr address, UWord size, ULong* cells) {
    access_usually(address, size, True, cells);
}
void on_store_with_cells(Addr address, UWord size, ULong* cells) {
    access_usually(address, size, False, cells);
}
void on_fetch_with_cells(UWord line, ULong* cells) { fetch_line(line, cells); }
void on_conditional_branch_with_cells(Addr branch, UWord taken, ULong* cells) {
    predict_direction(branch, taken, cells);
}
void on_indirect_branch_with_cells(Addr branch, Addr target, ULong* cells) {
    predict_target(branch, target, cells);
}
