// SPDX-License-Identifier: GPL-2.0-or-later
// For --hot: notes what each instruction of a block counts, and adds the code that counts the block's runs.
// The calls do nothing unless a block was begun.
#pragma once
#include "core.h"

#include <pub_tool_tooliface.h>

void begin_steps(IRSB* out, Addr address);
// `address` is that of the program's instruction that the next counts belong to.
void begin_step(Addr address);
void add_to_step(Counter counter);
// For what is known only when the code runs.
void add_to_step_if(Counter counter, IRExpr* amount);
// The present step's cells, for a model to add to. Null if no block was begun.
IRExpr* cells_of_step(void);
// Before each exit.
void count_run(void);
void end_steps(const IRSB* block);

// Steps are numbered from 0. These take one's counts away, since calibration takes them off the regions.
Int present_step(void);
void leave_out_instruction(Int step);
void leave_out_step(Int step);
