// SPDX-License-Identifier: GPL-2.0-or-later
// Adding statements to a block of Valgrind's intermediate code.
#pragma once
#include <pub_tool_basics.h>
#include <pub_tool_machine.h>
#include <pub_tool_tooliface.h>

static inline IRExpr* word(HWord value) { return mkIRExpr_HWord(value); }

static inline Addr constant_in(const IRExpr* value) {
    return value->tag == Iex_Const ? value->Iex.Const.con->Ico.U64 : 0;
}

static inline IRExpr* assigned(IRSB* out, IRType type, IRExpr* value) {
    const IRTemp temporary = newIRTemp(out->tyenv, type);
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr* loaded(IRSB* out, IRExpr* address) {
    return assigned(out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, address));
}

static inline IRExpr* sum(IRSB* out, IRExpr* first, IRExpr* second) {
    return assigned(out, Ity_I64, IRExpr_Binop(Iop_Add64, first, second));
}

static inline void add_in_memory(IRSB* out, IRExpr* address, IRExpr* amount) {
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, address, sum(out, loaded(out, address), amount)));
}

#define CALL(out, guard, helper, ...) call(out, guard, #helper, (void*)(helper), __VA_ARGS__)

static inline void call(IRSB* out, IRExpr* guard, const HChar* name, void* helper, IRExpr** arguments) {
    IRDirty* dirty = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(helper), arguments);
    if (guard != NULL) dirty->guard = guard;
    addStmtToIRSB(out, IRStmt_Dirty(dirty));
}
