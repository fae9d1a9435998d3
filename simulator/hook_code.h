// SPDX-License-Identifier: GPL-2.0-or-later
// The code that the library writes for hooks, and what in the program each part of it stands for.
#pragma once
#include <pub_tool_basics.h>

// The bits of `traits` are the protocol; README.md explains them.
enum { SIZE_MASK = 0xff, IS_BRANCH = 1 << 8, IS_INVERTED = 1 << 9, IS_FIRST = 1 << 10 };
enum { IS_THUNK = 1 << 11, LACKS_JUMPS = 1 << 12, IS_ADDED = 1 << 13, ADDED_JUMPS_SHIFT = 14 };

// An instruction that was displaced from a function, or the function that a thunk leads to.
typedef struct {
    Addr address;
    UWord traits;
} Original;

void prepare_hook_code(void);
void add_hook_code(Addr start, SizeT size);
void add_original(Addr code, Original original);
void forget_hook_code(Addr start, SizeT size);

Bool in_hook_code(Addr address);
// Null if it stands for nothing.
const Original* original_of(Addr code);
