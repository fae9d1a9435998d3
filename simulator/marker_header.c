// SPDX-License-Identifier: GPL-2.0-or-later
#include "marker_header.h"

#include <pub_tool_mallocfree.h>
#include <pub_tool_oset.h>

#include "branches.h"
#include "emit.h"
#include "hot_steps.h"
#include "registers.h"

static OSet* calling_blocks;  // by address

void note_register_written(MarkerHeader* header, Int offset) {
    if (offset == FLAGS && header->load != NO_STEP) header->flags = present_step();
    if (offset == FIRST_ARGUMENT) header->first_argument = present_step();
    if (offset == SECOND_ARGUMENT) header->second_argument = present_step();
}

static const IRStmt* first_of(const IRSB* block, IRStmtTag tag) {
    Int i = 0;
    while (block->stmts[i]->tag != tag) ++i;
    return block->stmts[i];
}

static const IRStmt* last_of(const IRSB* block, IRStmtTag tag) {
    for (Int i = block->stmts_used; i-- > 0;) {
        if (block->stmts[i]->tag == tag) return block->stmts[i];
    }
    return NULL;
}

// Where the block goes on if the library is there. 0 if it does not end in a test.
static Addr successor_with_library(const IRSB* block) {
    const IRStmt* last = last_of(block, Ist_IMark);
    const IRStmt* exit = last_of(block, Ist_Exit);
    const UChar* code = (const UChar*)last->Ist.IMark.addr;
    if (exit == NULL || branch_kind(code, last->Ist.IMark.len) != CONDITIONAL) return 0;
    const Addr following = last->Ist.IMark.addr + last->Ist.IMark.len;
    if (is_taken_on_zero(code)) return following;
    return constant_in(block->next) == following ? exit->Ist.Exit.dst->Ico.U64 : constant_in(block->next);
}

static void leave_out_test(const MarkerHeader* header, const IRSB* block) {
    const Addr next = successor_with_library(block);
    if (next == 0) return;
    if (!VG_(OSetWord_Contains)(calling_blocks, next)) VG_(OSetWord_Insert)(calling_blocks, next);
    leave_out_step(header->load);
    if (header->flags != NO_STEP) leave_out_instruction(header->flags);
    leave_out_step(present_step());
}

static void leave_out_call(const MarkerHeader* header, const IRSB* block) {
    if (block->jumpkind != Ijk_Call || constant_in(block->next) != 0) return;
    if (header->first_argument != NO_STEP) leave_out_instruction(header->first_argument);
    if (header->second_argument != NO_STEP) leave_out_instruction(header->second_argument);
    leave_out_step(present_step());
}

void leave_out_marker_header(const MarkerHeader* header, const IRSB* block) {
    if (calling_blocks == NULL)
        calling_blocks = VG_(OSetWord_Create)(VG_(malloc), "perfregion.markers", VG_(free));
    const Addr start = first_of(block, Ist_IMark)->Ist.IMark.addr;
    if (header->load != NO_STEP) leave_out_test(header, block);
    if (VG_(OSetWord_Contains)(calling_blocks, start)) leave_out_call(header, block);
}
