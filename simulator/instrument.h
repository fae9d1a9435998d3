// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once
#include <pub_tool_basics.h>
#include <pub_tool_tooliface.h>

// Adds counting, and calls of the models that are on, to a block of the program.
IRSB* instrumented(IRSB* block);
