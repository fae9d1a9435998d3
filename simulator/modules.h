// SPDX-License-Identifier: GPL-2.0-or-later
// The files that code was loaded from. They are remembered after they are unloaded.
#pragma once
#include <pub_tool_basics.h>

enum { NO_MODULE = -1, MOST_BUILD_ID_BYTES = 64 };

typedef struct {
    Addr address;  // as the module's symbols give addresses
    Word module;
} Place;

typedef struct {
    HChar* path;
    HChar build_id[2 * MOST_BUILD_ID_BYTES + 1];  // in hex
} Module;

Place place_of(Addr code);

// A file may have been replaced since it was last loaded, and may be removed before its code runs.
void on_mapping(Addr start, SizeT size, Bool readable, Bool writable, Bool executable, ULong debug_info);

Word module_count(void);
const Module* module_at(Word number);
