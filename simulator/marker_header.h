// SPDX-License-Identifier: GPL-2.0-or-later
// For --hot: finds the instructions of perfregion.h that calibration takes off, and leaves them out of the
// steps. One block loads the library's address and tests it. The next sets the arguments and calls.
#pragma once
#include <pub_tool_basics.h>
#include <pub_tool_tooliface.h>

enum { NO_STEP = -1 };

// Steps of one block. The last three are the last to write those registers.
typedef struct {
    Int load, flags, first_argument, second_argument;
} MarkerHeader;

static const MarkerHeader NO_MARKER_HEADER = {NO_STEP, NO_STEP, NO_STEP, NO_STEP};

void note_register_written(MarkerHeader* header, Int offset);
void leave_out_marker_header(const MarkerHeader* header, const IRSB* block);
