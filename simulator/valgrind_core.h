// SPDX-License-Identifier: GPL-2.0-or-later
// What the tool uses of Valgrind's core beyond the headers that it installs for tools.
#pragma once
#include <pub_tool_basics.h>

typedef struct {
    enum { PLACE_FIXED, PLACE_HINTED, PLACE_ANYWHERE } kind;
    Addr start;
    Addr size;
} Placement;

// Valgrind's choice of an address for a mapping. The linker gives the core's calls to the second.
Addr __real_vgPlain_am_get_advisory(const Placement* wanted, Bool for_client, Bool* found);
Addr __wrap_vgPlain_am_get_advisory(const Placement* wanted, Bool for_client, Bool* found);

SysRes VG_(am_mmap_anon_fixed_client)(Addr start, SizeT size, UInt protection);

extern UWord* VG_(client_auxv);

// Moves a descriptor out of the program's reach, and closes it on exec.
Int VG_(safe_fd)(Int descriptor);
SysRes VG_(do_syscall)(UWord number, UWord, UWord, UWord, UWord, UWord, UWord, UWord, UWord);
const HChar* VG_(strerror)(UWord error);
