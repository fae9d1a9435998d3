// SPDX-License-Identifier: GPL-2.0-or-later
#include "instrument.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_vki.h>

#include "branches.h"
#include "core.h"
#include "emit.h"
#include "glibc.h"
#include "hook_code.h"
#include "hot_steps.h"
#include "innermost.h"
#include "marker_header.h"
#include "registers.h"

typedef struct {
    IRSB* out;
    ULong pending[STATIC_COUNTERS];                      // added to the core before each exit
    Bool in_library, in_thunk, is_displaced, in_getenv;  // the whole block
    Addr instruction;                                    // as the models know it; 0 if they do not see it
    Addr following;                                      // where the next one really is
    BranchKind branch;
    Bool is_inverted;
    Bool is_added;  // by a loop's probe
    UWord fetched_line;
    Bool in_marker;      // past a marker's load of the library's address
    Addr last_original;  // of displaced code
    MarkerHeader header;
} Translation;

static void add_to_counter(Translation* at, Counter counter, IRExpr* amount) {
    add_in_memory(at->out, word((HWord)&core.counts[counter]), amount);
}

// What the program's own instruction counts, and so has a line under --hot.
static void count_for_program(Translation* at, Counter counter) {
    ++at->pending[counter];
    add_to_step(counter);
}

static void flush(Translation* at) {
    for (int counter = 0; counter < STATIC_COUNTERS; ++counter) {
        if (at->pending[counter] != 0 && wants(counter))
            add_to_counter(at, counter, word(at->pending[counter]));
        at->pending[counter] = 0;
    }
    count_run();
}

#define CALL_MODEL(at, guard, model, ...) \
    call_model(at, guard, #model, (void*)(model), (void*)(model##_with_cells), (IRExpr* [2]){__VA_ARGS__})

// It has one argument or two, and then the cells. Null cells end the vector.
static void call_model(Translation* at, IRExpr* guard, const HChar* name, void* model, void* model_with_cells,
                       IRExpr* const given[2]) {
    IRExpr* cells = cells_of_step();
    IRExpr** arguments =
        given[1] != NULL ? mkIRExprVec_3(given[0], given[1], cells) : mkIRExprVec_2(given[0], cells);
    call(at->out, guard, name, cells != NULL ? model_with_cells : model, arguments);
}

static Bool is_modelled(const Translation* at) { return at->instruction != 0 && !at->in_marker; }

// Displaced code keeps the addresses that it needs beside itself. The original loads none of them.
static Bool is_literal_of_displaced_code(const Translation* at, const IRExpr* address) {
    return at->is_displaced && in_hook_code(constant_in(address));
}

static Bool loads_library_address(const IRExpr* address, Int size) {
    const Addr slot = constant_in(address);
    if (slot == 0 || size != sizeof(Addr)) return False;
    return VG_(am_is_valid_for_client)(slot, sizeof(Addr), VKI_PROT_READ) && in_library(*(const Addr*)slot);
}

static void access(Translation* at, Counter kind, IRExpr* address, Int size, IRExpr* guard) {
    if (at->is_added) ++at->pending[kind];
    if (at->is_added || is_literal_of_displaced_code(at, address)) return;
    if (guard != NULL && guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1) guard = NULL;
    if (guard == NULL) {
        count_for_program(at, kind);
    } else if (wants(kind)) {
        IRExpr* amount = assigned(at->out, Ity_I64, IRExpr_Unop(Iop_1Uto64, guard));
        add_to_counter(at, kind, amount);
        add_to_step_if(kind, amount);
    }
    if (kind == LOADS && loads_library_address(address, size)) {
        at->in_marker = True;
        at->header.load = present_step();
    }
    if (!is_modelled(at) || !(machine.has_l1d || machine.has_dtlb)) return;
    if (kind == LOADS) {
        CALL_MODEL(at, guard, on_load, address, word(size));
    } else {
        CALL_MODEL(at, guard, on_store, address, word(size));
    }
}

// A loop's lines are the most recent of their sets, so that test is made without a call.
static void fetch(Translation* at, UWord line) {
    const UWord set = line % (machine.l1i.size / machine.l1i.ways);
    IRExpr* lines = assigned(at->out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, word((HWord)&core.l1i.lines)));
    IRExpr* front = assigned(at->out, Ity_I64,
                             IRExpr_Binop(Iop_Add64, lines, word(set * machine.l1i.ways * sizeof(UWord))));
    IRExpr* recent = assigned(at->out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, front));
    CALL_MODEL(at, assigned(at->out, Ity_I1, IRExpr_Binop(Iop_CmpNE64, recent, word(line))), on_fetch,
               word(line));
}

static void fetch_instruction(Translation* at, UInt size) {
    if (!machine.has_l1i || at->instruction == 0 || size == 0) return;
    const UWord last = (at->instruction + size - 1) >> machine.l1i.line_bits;
    for (UWord line = at->instruction >> machine.l1i.line_bits; line <= last; ++line) {
        if (line != at->fetched_line) fetch(at, at->fetched_line = line);
    }
}

// It counts as the original and a jump back, which is what the library's calibration takes off.
static void begin_displaced(Translation* at, Addr address) {
    const Original* original = original_of(address);
    ++at->pending[INSTRUCTIONS];
    at->is_added = original != NULL && (original->traits & IS_ADDED) != 0;
    if (at->is_added && at->branch != NO_BRANCH) ++at->pending[BRANCHES];
    begin_step(original != NULL && !at->is_added ? original->address : address);
    if (original == NULL || at->is_added) return;
    // Where two stand for one, the second takes the place of the jump back.
    if (original->address != at->last_original) add_to_step(INSTRUCTIONS);
    at->last_original = original->address;
    at->instruction = original->address;
    at->is_inverted = (original->traits & IS_INVERTED) != 0;
    if ((original->traits & IS_BRANCH) != 0) count_for_program(at, BRANCHES);
    if ((original->traits & IS_FIRST) != 0) {
        ++at->pending[BRANCHES];
        at->pending[LOADS] += LOADS_OF_JUMP_BACK;
    }
    fetch_instruction(at, original->traits & SIZE_MASK);
}

static void begin_instruction(Translation* at, Addr address, UInt size) {
    at->instruction = at->in_thunk || at->is_displaced || in_library(address) ? 0 : address;
    at->following = address + size;
    at->branch = branch_kind((const UChar*)address, size);
    at->is_inverted = False;
    if (at->is_displaced) return begin_displaced(at, address);
    begin_step(address);
    count_for_program(at, INSTRUCTIONS);
    if (at->branch != NO_BRANCH) count_for_program(at, BRANCHES);
    fetch_instruction(at, size);
}

static Bool awaits_direction(const Translation* at) {
    return machine.has_predictor && at->branch == CONDITIONAL && is_modelled(at);
}

// Whether the original branch is taken, if the program goes on at `next`.
static Bool is_taken(const Translation* at, Addr next) { return (next != at->following) != at->is_inverted; }

static void predict_direction(Translation* at, IRExpr* taken) {
    CALL_MODEL(at, NULL, on_conditional_branch, word(at->instruction), taken);
    at->branch = ALWAYS_PREDICTED;  // loope has two exits
}

// A branch has no exit if its block decides it, and a hook changes where blocks begin.
static void end_instruction(Translation* at, Addr next) {
    if (awaits_direction(at)) predict_direction(at, word(is_taken(at, next)));
}

static void before_exit(Translation* at, const IRStmt* exit) {
    // The other kinds are faults, which are rare, and after which the counts may lag by a few instructions.
    if (exit->Ist.Exit.jk != Ijk_Boring) return;
    flush(at);
    if (!awaits_direction(at)) return;
    IRExpr* taken = exit->Ist.Exit.guard;
    if (!is_taken(at, exit->Ist.Exit.dst->Ico.U64))
        taken = assigned(at->out, Ity_I1, IRExpr_Unop(Iop_Not1, taken));
    predict_direction(at, assigned(at->out, Ity_I64, IRExpr_Unop(Iop_1Uto64, taken)));
}

static Int size_of(const Translation* at, const IRExpr* value) {
    return sizeofIRType(typeOfIRExpr(at->out->tyenv, value));
}

static void before_statement(Translation* at, const IRStmt* statement) {
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr* value = statement->Ist.WrTmp.data;
        if (value->tag == Iex_Load)
            access(at, LOADS, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty), NULL);
        break;
    }
    case Ist_Store:
        access(at, STORES, statement->Ist.Store.addr, size_of(at, statement->Ist.Store.data), NULL);
        break;
    case Ist_StoreG: {
        const IRStoreG* store = statement->Ist.StoreG.details;
        access(at, STORES, store->addr, size_of(at, store->data), store->guard);
        break;
    }
    case Ist_LoadG: {
        const IRLoadG* load = statement->Ist.LoadG.details;
        IRType widened = Ity_INVALID;
        IRType in_memory = Ity_INVALID;
        typeOfIRLoadGOp(load->cvt, &widened, &in_memory);
        access(at, LOADS, load->addr, sizeofIRType(in_memory), load->guard);
        break;
    }
    case Ist_CAS: {
        // A locked update has its load just before, as a statement of its own.
        const IRCAS* swap = statement->Ist.CAS.details;
        access(at, STORES, swap->addr, size_of(at, swap->dataLo) * (swap->dataHi != NULL ? 2 : 1), NULL);
        break;
    }
    case Ist_LLSC: {
        const IRExpr* stored = statement->Ist.LLSC.storedata;
        const IRType type = stored != NULL ? typeOfIRExpr(at->out->tyenv, stored)
                                           : typeOfIRTemp(at->out->tyenv, statement->Ist.LLSC.result);
        access(at, stored != NULL ? STORES : LOADS, statement->Ist.LLSC.addr, sizeofIRType(type), NULL);
        break;
    }
    case Ist_Dirty: {
        const IRDirty* dirty = statement->Ist.Dirty.details;
        if (dirty->mFx == Ifx_Read || dirty->mFx == Ifx_Modify)
            access(at, LOADS, dirty->mAddr, dirty->mSize, dirty->guard);
        if (dirty->mFx == Ifx_Write || dirty->mFx == Ifx_Modify)
            access(at, STORES, dirty->mAddr, dirty->mSize, dirty->guard);
        break;
    }
    case Ist_Put: note_register_written(&at->header, statement->Ist.Put.offset); break;
    case Ist_Exit: before_exit(at, statement); break;
    default: break;
    }
}

// Small requests all get one size, so that no path's length moves what is allocated after it.
// The extra line spreads the blocks over the caches' sets.
static void round_up_allocation(Translation* at) {
    const UWord unit = VKI_PATH_MAX + 64;
    IRExpr* size = assigned(at->out, Ity_I64, IRExpr_Get(FIRST_ARGUMENT, Ity_I64));
    IRExpr* is_small = assigned(at->out, Ity_I1, IRExpr_Binop(Iop_CmpLT64U, size, word(unit)));
    addStmtToIRSB(at->out, IRStmt_Put(FIRST_ARGUMENT,
                                      assigned(at->out, Ity_I64, IRExpr_ITE(is_small, word(unit), size))));
}

// The library's calibration takes two jumps off every hooked call, but a hook through the GOT has neither.
static void count_absent_jumps(Translation* at) {
    at->pending[INSTRUCTIONS] += 2;
    at->pending[BRANCHES] += 2;
    at->pending[LOADS] += LOADS_OF_JUMP_BACK;
}

static Bool is_thunk(Addr address) {
    const Original* original = in_hook_code(address) ? original_of(address) : NULL;
    return original != NULL && (original->traits & IS_THUNK) != 0;
}

static void begin_block(Translation* at, Addr address) {
    const Bool is_ours = in_hook_code(address);
    const Original* original = is_ours ? original_of(address) : NULL;
    at->in_library = in_library(address);
    at->in_thunk = original != NULL && is_thunk(address);
    if (at->in_thunk && (original->traits & LACKS_JUMPS) != 0) count_absent_jumps(at);
    at->is_displaced = is_ours && !at->in_thunk;
    if (address == machine.entry) CALL(at->out, NULL, on_program_entry, mkIRExprVec_0());
    if (begins_loader_malloc(address)) round_up_allocation(at);
    at->in_getenv = in_getenv(at->is_displaced && original != NULL ? original->address : address);
    if (at->in_getenv) CALL(at->out, NULL, on_getenv_begin, mkIRExprVec_0());
    if (machine.is_hot && !at->in_library && !at->in_thunk) begin_steps(at->out, address);
}

// The library reaches other code only by indirect branches and returns.
static void watch_for_leaving_library(Translation* at, IRExpr* next) {
    if (constant_in(next) != 0) return;
    IRExpr* offset = assigned(at->out, Ity_I64, IRExpr_Binop(Iop_Sub64, next, word(machine.library.start)));
    IRExpr* leaves =
        assigned(at->out, Ity_I1, IRExpr_Binop(Iop_CmpLE64U, word(machine.library.size), offset));
    CALL(at->out, leaves, on_leaving_library, mkIRExprVec_0());
}

// How many jumps were added to the function on the way to this address of a probe's.
static UWord added_jumps_before(Addr address) {
    const Original* original = in_hook_code(address) ? original_of(address) : NULL;
    return original != NULL ? original->traits >> ADDED_JUMPS_SHIFT : 0;
}

// Where a short jump cannot reach a probe, it leads to a long one.
static Bool is_jump_of_patch(const Translation* at, Addr next) {
    enum { LONG_JUMP = 0xe9, LONG_JUMP_SIZE = 5 };
    if (at->branch != ALWAYS_PREDICTED) return False;
    if (is_thunk(next) || added_jumps_before(next) != 0) return True;
    if (!VG_(am_is_valid_for_client)(next, LONG_JUMP_SIZE, VKI_PROT_READ)) return False;
    Int distance = 0;
    __builtin_memcpy(&distance, (const UChar*)next + 1, sizeof distance);
    return *(const UChar*)next == LONG_JUMP && added_jumps_before(next + LONG_JUMP_SIZE + distance) == 2;
}

static void end_hot_block(Translation* at, const IRSB* block) {
    if (at->in_library) return watch_for_leaving_library(at, block->next);
    if (!at->is_displaced && is_jump_of_patch(at, constant_in(block->next))) leave_out_step(present_step());
    leave_out_marker_header(&at->header, block);
    end_steps(block);
}

static void end_block(Translation* at, const IRSB* block) {
    end_instruction(at, constant_in(block->next));
    flush(at);
    if (machine.has_predictor && at->branch == INDIRECT && is_modelled(at)) {
        CALL_MODEL(at, NULL, on_indirect_branch, word(at->instruction), block->next);
    }
    // What getenv calls stays hidden. Its next block hides the rest again.
    if (at->in_getenv && block->jumpkind != Ijk_Call) CALL(at->out, NULL, on_getenv_end, mkIRExprVec_0());
    if (machine.is_hot) end_hot_block(at, block);
}

IRSB* instrumented(IRSB* block) {
    Translation at = {
        .out = deepCopyIRSBExceptStmts(block), .fetched_line = ~0UL, .header = NO_MARKER_HEADER};
    Bool past_preamble = False;
    for (Int i = 0; i < block->stmts_used; ++i) {
        IRStmt* statement = block->stmts[i];
        if (statement->tag != Ist_IMark && past_preamble) before_statement(&at, statement);
        addStmtToIRSB(at.out, statement);
        if (statement->tag != Ist_IMark) continue;
        const Addr address = statement->Ist.IMark.addr;
        past_preamble ? end_instruction(&at, address) : begin_block(&at, address);
        begin_instruction(&at, address, statement->Ist.IMark.len);
        past_preamble = True;
    }
    end_block(&at, block);
    return at.out;
}
