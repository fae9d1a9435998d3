// SPDX-License-Identifier: GPL-2.0-or-later
// When the file of --hot is written.
#pragma once
#include <pub_tool_basics.h>

// For a live report, and a process that SIGKILL ends.
void save_hot_counts_if_due(ULong blocks_done);
void save_hot_counts_before(UInt system_call);
void save_hot_counts_at_end(void);
