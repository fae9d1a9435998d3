// SPDX-License-Identifier: GPL-2.0-or-later
#include "hot_steps.h"

#include <pub_tool_mallocfree.h>

#include "emit.h"
#include "hot_counts.h"

// Valgrind translates one block at a time.
static IRSB* out;
static Addr start;
static IRExpr* block_address;  // a constant, which is filled in at the end
static IRExpr* row;
static Step* steps;
static Int count, capacity;

static IRExpr* field_of(IRExpr* structure, HWord offset) { return sum(out, structure, word(offset)); }

void begin_steps(IRSB* block, Addr address) {
    out = block;
    start = address;
    count = 0;
    block_address = word(0);
    IRExpr* own = assigned(out, Ity_I64, block_address);
    IRExpr* call_of_block = loaded(out, field_of(own, offsetof(Block, call)));
    IRExpr* call_of_thread = loaded(out, word((HWord)&core.hot.call));
    IRExpr* differ = assigned(out, Ity_I1, IRExpr_Binop(Iop_CmpNE64, call_of_block, call_of_thread));
    IRDirty* choice =
        unsafeIRDirty_0_N(0, "choose_row", VG_(fnptr_to_fnentry)(choose_row), mkIRExprVec_1(own));
    choice->guard = differ;
    choice->mFx = Ifx_Modify;
    choice->mAddr = own;
    choice->mSize = sizeof(Block);
    addStmtToIRSB(out, IRStmt_Dirty(choice));
    row = loaded(out, field_of(own, offsetof(Block, row)));
}

static void append(Place place) {
    if (count == capacity) {
        capacity = 2 * capacity + 64;
        steps = VG_(realloc)("perfregion.steps", steps, capacity * sizeof *steps);
    }
    steps[count++] = (Step){.place = place};
}

void begin_step(Addr address) {
    if (out != NULL) append(place_of(address));
}

Int present_step(void) { return count - 1; }

void add_to_step(Counter counter) {
    if (out == NULL) return;
    if (steps[count - 1].counts_runs) append(steps[count - 1].place);
    ++steps[count - 1].amounts[counter];
}

static IRExpr* cell(UInt number) {
    const HWord index = (HWord)(count - 1) * machine.cells_per_step + number;
    return field_of(row, offsetof(Row, cells) + index * sizeof(ULong));
}

void add_to_step_if(Counter counter, IRExpr* amount) {
    if (out != NULL) add_in_memory(out, cell(machine.cell_of[counter]), amount);
}

IRExpr* cells_of_step(void) { return out != NULL ? cell(0) : NULL; }

void count_run(void) {
    if (out == NULL || steps[count - 1].counts_runs) return;
    steps[count - 1].counts_runs = True;
    add_in_memory(out, cell(RUNS_CELL), word(1));
}

void leave_out_instruction(Int step) {
    if (out != NULL) steps[step].amounts[INSTRUCTIONS] = 0;
}

void leave_out_step(Int step) {
    if (out != NULL) steps[step] = (Step){.place = steps[step].place, .counts_runs = steps[step].counts_runs};
}

void end_steps(const IRSB* block) {
    if (out == NULL) return;
    if (block->jumpkind == Ijk_Call || block->jumpkind == Ijk_Ret)
        addStmtToIRSB(out, IRStmt_Store(Iend_LE, word((HWord)&core.hot.last_row), row));
    block_address->Iex.Const.con->Ico.U64 = (HWord)block_for(start, steps, count);
    out = NULL;
}
