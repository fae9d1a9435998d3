// SPDX-License-Identifier: GPL-2.0-or-later
#include "hot_counts.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_vki.h>

// A region's totals leave out a call that never finishes, so a call's counts stay apart until it has.
struct OpenCall {
    VgHashNode link;  // its key is the node
    RegionCall region;
    ULong finished_before;
    Row* rows;
};

static VgHashTable* blocks;
static VgHashTable* rows;
static VgHashTable* calls;
static OpenCall nowhere;
static const OpenCall no_call;  // of any thread

void prepare_hot_counts(void) {
    blocks = VG_(HT_construct)("perfregion.blocks");
    rows = VG_(HT_construct)("perfregion.rows");
    calls = VG_(HT_construct)("perfregion.calls");
}

static Word compare_blocks(const void* first, const void* second) {
    const Block* one = first;
    const Block* other = second;
    if (one->step_count != other->step_count) return 1;
    return VG_(memcmp)(one->steps, other->steps, one->step_count * sizeof(Step));
}

Block* block_for(Addr address, const Step* steps, UInt count) {
    Block* block = VG_(malloc)("perfregion.block", sizeof *block + count * sizeof *steps);
    *block = (Block){.link.key = address, .call = &no_call, .step_count = count};
    VG_(memcpy)(block->steps, steps, count * sizeof *steps);
    Block* known = VG_(HT_gen_lookup)(blocks, block, compare_blocks);
    if (known != NULL) {
        VG_(free)(block);
        return known;
    }
    VG_(HT_add_node)(blocks, block);
    return block;
}

static SizeT cells_of(const Block* block) { return (SizeT)block->step_count * machine.cells_per_step; }

static Word compare_rows(const void* first, const void* second) {
    const Row* one = first;
    const Row* other = second;
    return one->block != other->block || one->node != other->node || one->call != other->call;
}

static Row* row_for(Block* block, UWord node, const OpenCall* call) {
    const Row wanted = {
        .link.key = (UWord)block + node * 0x9e3779b1, .block = block, .node = node, .call = call};
    Row* row = VG_(HT_gen_lookup)(rows, &wanted, compare_rows);
    if (row != NULL) return row;
    row = VG_(calloc)("perfregion.row", 1, sizeof *row + cells_of(block) * sizeof(ULong));
    *row = wanted;
    VG_(HT_add_node)(rows, row);
    return row;
}

void choose_row(Block* block) {
    OpenCall* call = core.hot.call;
    Row* row = row_for(block, call != NULL ? call->link.key : 0, call);
    block->call = call;
    block->row = row;
    if (call == NULL || row->is_in_call) return;
    row->is_in_call = True;
    row->next_of_call = call->rows;
    call->rows = row;
}

static void empty(Row* row) {
    for (SizeT i = 0; i < cells_of(row->block); ++i) row->cells[i] = 0;
    row->leads_to_library = False;
    row->is_in_call = False;
    row->block->call = &no_call;
}

static void move_counts(OpenCall* call, UWord node) {
    for (Row* from = call->rows; from != NULL; from = from->next_of_call) {
        Row* to = row_for(from->block, node, NULL);
        for (SizeT i = 0; i < cells_of(from->block); ++i) to->cells[i] += from->cells[i];
        to->leads_to_library |= from->leads_to_library;
        empty(from);
    }
    call->rows = NULL;
}

static ULong finished_calls(RegionCall region) { return *region.calls - *region.inner_calls; }

void count_in_region(RegionCall region) {
    OpenCall* call = VG_(HT_lookup)(calls, region.node);
    if (call == NULL) {
        call = VG_(calloc)("perfregion.call", 1, sizeof *call);
        call->link.key = region.node;
        VG_(HT_add_node)(calls, call);
    }
    const ULong finished = finished_calls(region);
    if (finished != call->finished_before) {
        move_counts(call, region.node);
    } else if (region.started != call->region.started) {
        move_counts(call, 0);
    }
    call->region = region;
    call->finished_before = finished;
    core.hot.call = call;
}

void count_outside_regions(void) { core.hot.call = NULL; }
void count_nowhere(void) { core.hot.call = &nowhere; }

static Bool has_finished(const OpenCall* call) {
    if (!VG_(am_is_valid_for_client)((Addr)call->region.calls, sizeof(ULong), VKI_PROT_READ)) return False;
    return finished_calls(call->region) != call->finished_before;
}

void for_each_row(void (*visit)(const Row* row, UWord node)) {
    VG_(HT_ResetIter)(rows);
    for (const Row* row = VG_(HT_Next)(rows); row != NULL; row = VG_(HT_Next)(rows)) {
        // The library runs a little before it says where it is.
        if (row->call == &nowhere || in_library(row->block->link.key)) continue;
        if (row->call == NULL) {
            visit(row, row->node);
        } else if (row->is_in_call) {
            visit(row, has_finished(row->call) ? row->node : 0);
        }
    }
}

void forget_hot_counts(void) {
    VG_(HT_ResetIter)(rows);
    for (Row* row = VG_(HT_Next)(rows); row != NULL; row = VG_(HT_Next)(rows)) row->block->call = &no_call;
    VG_(HT_destruct)(rows, VG_(free));
    VG_(HT_destruct)(calls, VG_(free));
    rows = VG_(HT_construct)("perfregion.rows");
    calls = VG_(HT_construct)("perfregion.calls");
    nowhere.rows = NULL;
}
