// SPDX-License-Identifier: GPL-2.0-or-later
#include "instrument.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_machine.h>
#include <pub_tool_vki.h>

#include "branches.h"
#include "core.h"

// What is known when the code is translated is added up here, and added to the core before each exit.
enum { STATIC_COUNTERS = STORES + 1 };

typedef struct {
    IRSB* out;
    ULong pending[STATIC_COUNTERS];
    Addr instruction;
    BranchKind branch;
    UWord fetched_line;
    Bool in_marker;  // past a marker's load of the library's address
} Translation;

static IRExpr* word(HWord value) { return mkIRExpr_HWord(value); }

static IRExpr* assigned(Translation* at, IRType type, IRExpr* value) {
    const IRTemp temporary = newIRTemp(at->out->tyenv, type);
    addStmtToIRSB(at->out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static void add_to_counter(Translation* at, Counter counter, IRExpr* amount) {
    IRExpr* address = word((HWord)&core.counts[counter]);
    IRExpr* before = assigned(at, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, address));
    addStmtToIRSB(at->out, IRStmt_Store(Iend_LE, address,
                                        assigned(at, Ity_I64, IRExpr_Binop(Iop_Add64, before, amount))));
}

static void flush(Translation* at) {
    for (int counter = 0; counter < STATIC_COUNTERS; ++counter) {
        if (at->pending[counter] != 0 && wants(counter))
            add_to_counter(at, counter, word(at->pending[counter]));
        at->pending[counter] = 0;
    }
}

#define CALL(at, guard, helper, ...) call(at, guard, #helper, (void*)(helper), __VA_ARGS__)

static void call(Translation* at, IRExpr* guard, const HChar* name, void* helper, IRExpr** arguments) {
    IRDirty* dirty = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(helper), arguments);
    if (guard != NULL) dirty->guard = guard;
    addStmtToIRSB(at->out, IRStmt_Dirty(dirty));
}

static Bool is_modelled(const Translation* at) { return !in_library(at->instruction) && !at->in_marker; }

static Bool loads_library_address(const IRExpr* address, Int size) {
    if (address->tag != Iex_Const || size != sizeof(Addr)) return False;
    const Addr slot = address->Iex.Const.con->Ico.U64;
    return VG_(am_is_valid_for_client)(slot, sizeof(Addr), VKI_PROT_READ) && in_library(*(const Addr*)slot);
}

static void access(Translation* at, Counter kind, IRExpr* address, Int size, IRExpr* guard) {
    if (guard != NULL && guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1) guard = NULL;
    if (guard == NULL) {
        ++at->pending[kind];
    } else if (wants(kind)) {
        add_to_counter(at, kind, assigned(at, Ity_I64, IRExpr_Unop(Iop_1Uto64, guard)));
    }
    if (kind == LOADS && loads_library_address(address, size)) at->in_marker = True;
    if (!is_modelled(at) || !(machine.has_l1d || machine.has_dtlb)) return;
    if (kind == LOADS) {
        CALL(at, guard, on_load, mkIRExprVec_2(address, word(size)));
    } else {
        CALL(at, guard, on_store, mkIRExprVec_2(address, word(size)));
    }
}

// A loop's lines are the most recent of their sets, so that test is made without a call.
static void fetch(Translation* at, UWord line) {
    const UWord set = line % (machine.l1i.size / machine.l1i.ways);
    IRExpr* lines = assigned(at, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, word((HWord)&core.l1i.lines)));
    IRExpr* front =
        assigned(at, Ity_I64, IRExpr_Binop(Iop_Add64, lines, word(set * machine.l1i.ways * sizeof(UWord))));
    IRExpr* recent = assigned(at, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, front));
    CALL(at, assigned(at, Ity_I1, IRExpr_Binop(Iop_CmpNE64, recent, word(line))), on_fetch,
         mkIRExprVec_1(word(line)));
}

static void begin_instruction(Translation* at, Addr address, UInt size) {
    at->instruction = address;
    at->branch = branch_kind((const UChar*)address, size);
    ++at->pending[INSTRUCTIONS];
    at->pending[BRANCHES] += at->branch != NO_BRANCH;
    if (!machine.has_l1i || in_library(address) || size == 0) return;
    for (UWord line = address >> machine.l1i.line_bits; line <= (address + size - 1) >> machine.l1i.line_bits;
         ++line) {
        if (line != at->fetched_line) fetch(at, at->fetched_line = line);
    }
}

static void before_exit(Translation* at, const IRStmt* exit) {
    // The other kinds are faults, which are rare, and after which the counts may lag by a few instructions.
    if (exit->Ist.Exit.jk != Ijk_Boring) return;
    flush(at);
    if (machine.has_predictor && at->branch == CONDITIONAL && is_modelled(at)) {
        IRExpr* leaves = assigned(at, Ity_I64, IRExpr_Unop(Iop_1Uto64, exit->Ist.Exit.guard));
        CALL(at, NULL, on_conditional_branch, mkIRExprVec_2(word(at->instruction), leaves));
        at->branch = ALWAYS_PREDICTED;  // loope has two exits
    }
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
        IRType loaded = Ity_INVALID;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        access(at, LOADS, load->addr, sizeofIRType(loaded), load->guard);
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
    case Ist_Exit: before_exit(at, statement); break;
    default: break;
    }
}

IRSB* instrumented(IRSB* block) {
    Translation at = {.out = deepCopyIRSBExceptStmts(block), .fetched_line = ~0UL};
    Bool past_preamble = False;
    for (Int i = 0; i < block->stmts_used; ++i) {
        IRStmt* statement = block->stmts[i];
        if (statement->tag != Ist_IMark && past_preamble) before_statement(&at, statement);
        addStmtToIRSB(at.out, statement);
        if (statement->tag != Ist_IMark) continue;
        begin_instruction(&at, statement->Ist.IMark.addr, statement->Ist.IMark.len);
        past_preamble = True;
    }
    flush(&at);
    if (machine.has_predictor && at.branch == INDIRECT && is_modelled(&at)) {
        CALL(&at, NULL, on_indirect_branch, mkIRExprVec_2(word(at.instruction), block->next));
    }
    return at.out;
}
