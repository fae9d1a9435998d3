// SPDX-License-Identifier: GPL-2.0-or-later
// Writes the counts of --hot as common/recording/hot_file.hpp describes.
#pragma once
#include "core.h"

// False if there are too many.
Bool add_hot_event(Counter counter, const HChar* name);
void open_hot_folder(const HChar* path);
// Before anything is written, and again in the child of a fork.
void begin_hot_file(void);
void name_process_file(const HChar* name);

// Replaces what this process wrote before. Returns 0 or an errno.
UWord write_hot_file(void);
