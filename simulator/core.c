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

static void after_l1_miss(UWord line, Bool is_load) {
    ++core.counts[L2_REFERENCES];
    if (!machine.has_l2 || !cache_misses(&core.l2, line)) return;
    ++core.counts[L2_MISSES];
    core.counts[LLC_LOADS] += is_load;
    if (!machine.has_llc || !cache_misses(&core.llc, line)) return;
    ++core.counts[LLC_MISSES];
    core.counts[LLC_LOAD_MISSES] += is_load;
}

// An access that spans two lines or pages misses once at most.
static __attribute__((noinline)) void access_data(Addr address, UWord size, Bool is_load) {
    if (is_hidden(address)) return;
    const Addr last = address + size - 1;
    if (machine.has_dtlb) {
        Bool missed = False;
        for (UWord page = address >> machine.dtlb.line_bits; page <= last >> machine.dtlb.line_bits; ++page) {
            missed |= cache_misses(&core.dtlb, page);
        }
        core.counts[is_load ? DTLB_LOAD_MISSES : DTLB_STORE_MISSES] += missed;
    }
    if (machine.has_l1d) {
        Bool missed = False;
        for (UWord line = address >> machine.l1d.line_bits; line <= last >> machine.l1d.line_bits; ++line) {
            if (cache_misses(&core.l1d, line)) missed = True, after_l1_miss(line, is_load);
        }
        core.counts[is_load ? L1D_LOAD_MISSES : L1D_STORE_MISSES] += missed;
    }
}

// The usual access lies in one line, and mostly that is its set's most recent, so that nothing changes.
static inline void access_usually(Addr address, UWord size, Bool is_load) {
    const UWord line = address >> machine.l1d.line_bits;
    if (UNLIKELY(machine.has_dtlb || (address + size - 1) >> machine.l1d.line_bits != line)) {
        return access_data(address, size, is_load);
    }
    UWord* const set = cache_set(&core.l1d, line);
    if (*set == line || UNLIKELY(is_hidden(address))) return;
    if (!set_misses(&core.l1d, set, line)) return;
    ++core.counts[is_load ? L1D_LOAD_MISSES : L1D_STORE_MISSES];
    after_l1_miss(line, is_load);
}

void on_load(Addr address, UWord size) { access_usually(address, size, True); }
void on_store(Addr address, UWord size) { access_usually(address, size, False); }

void on_fetch(UWord line) {
    if (*core.muted || !cache_misses(&core.l1i, line)) return;
    ++core.counts[L1I_MISSES];
    after_l1_miss(line, False);
}

void on_conditional_branch(Addr branch, UWord taken) {
    if (!*core.muted) core.counts[BRANCH_MISSES] += mispredicts_direction(core.predictor, branch, taken != 0);
}

void on_indirect_branch(Addr branch, Addr target) {
    if (*core.muted || in_library(target)) return;
    const Original* function = UNLIKELY(in_range(machine.thunks, target)) ? original_of(target) : NULL;
    if (function != NULL) target = function->address;
    core.counts[BRANCH_MISSES] += mispredicts_target(core.predictor, branch, target);
}
