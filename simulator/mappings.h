// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps the library's mappings in an area of their own, so that they do not move the program's.
#pragma once
#include <pub_tool_basics.h>

void before_system_call(ThreadId thread, UInt number, UWord* arguments, UInt count);
void after_system_call(ThreadId thread, UInt number, UWord* arguments, UInt count, SysRes result);

// Whether the program could map this range without replacing anything.
Bool is_unmapped(Addr start, SizeT size);
