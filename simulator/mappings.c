// SPDX-License-Identifier: GPL-2.0-or-later
#include "mappings.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_machine.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

#include "core.h"
#include "glibc.h"
#include "valgrind_core.h"

// Valgrind fills the program's space upwards from 64 MiB, and its own from 64 GiB. The stack is near 128 GiB.
static const Addr area_start = 96UL << 30;
static const Addr area_end = 112UL << 30;
enum { TRIES = 64, SKIPPED_BYTES = 16 << 20 };

// Of the system call that is being made. Valgrind runs no other thread during an mmap.
static Bool maps_apart;

// The list of the machine's libraries grows with every package. The loader maps nothing else with these
// flags.
static Bool maps_loader_cache(Addr caller, const UWord* arguments) {
    return arguments[2] == VKI_PROT_READ && arguments[3] == VKI_MAP_PRIVATE && in_loader(caller);
}

void before_system_call(ThreadId thread, UInt number, UWord* arguments, UInt count) {
    (void)count;
    maps_apart = False;
    if (number != __NR_mmap) return;
    const Addr caller = VG_(get_IP)(thread);
    maps_apart = in_library(caller) || *core.muted || maps_loader_cache(caller, arguments);
}

void after_system_call(ThreadId thread, UInt number, UWord* arguments, UInt count, SysRes result) {
    (void)thread, (void)number, (void)arguments, (void)count, (void)result;
    maps_apart = False;
}

Bool is_unmapped(Addr start, SizeT size) {
    const Placement there = {PLACE_HINTED, start, size};
    Bool found = False;
    return __real_vgPlain_am_get_advisory(&there, True, &found) == start && found;
}

// Goes round the area, so that it rarely meets a mapping. 0 if it finds no room.
static Addr place_apart(SizeT size) {
    static Addr next = 0;
    if (size > area_end - area_start) return 0;
    for (int i = 0; i < TRIES; ++i) {
        if (next < area_start || next + size > area_end) next = area_start;
        const Addr start = next;
        if (is_unmapped(start, size)) {
            next += size;
            return start;
        }
        next += SKIPPED_BYTES;
    }
    return 0;
}

Addr __wrap_vgPlain_am_get_advisory(const Placement* wanted, Bool for_client, Bool* found) {
    const Bool goes_apart = maps_apart && for_client && wanted->kind == PLACE_ANYWHERE;
    const Addr start = goes_apart ? place_apart(VG_PGROUNDUP(wanted->size)) : 0;
    if (start == 0) return __real_vgPlain_am_get_advisory(wanted, for_client, found);
    *found = True;
    return start;
}
