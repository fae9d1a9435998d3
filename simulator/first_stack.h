// SPDX-License-Identifier: GPL-2.0-or-later
// Starts the program at one stack address, whatever its arguments and environment.
#pragma once
#include <pub_tool_basics.h>

// Before the first thread's first instruction. Also fills in `machine.entry` and `machine.arguments`.
void arrange_first_stack(ThreadId thread);
