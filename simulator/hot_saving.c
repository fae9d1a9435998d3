// SPDX-License-Identifier: GPL-2.0-or-later
#include "hot_saving.h"

#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

#include "hot_file.h"
#include "valgrind_core.h"

enum { INTERVAL_MS = 1000, BLOCKS_BETWEEN_LOOKS = 100000 };
// The program runs at least so many times as long as the last writing took.
enum { WORK_FOR_WRITING = 30 };

static UInt saved_at;
static UInt writing_took;

static UWord save(void) {
    const UInt began = VG_(read_millisecond_timer)();
    const UWord error = write_hot_file();
    saved_at = VG_(read_millisecond_timer)();
    writing_took = saved_at - began + 1;
    return error;
}

static void save_after(UInt interval) {
    const UInt passed = VG_(read_millisecond_timer)() - saved_at;
    if (passed >= interval && passed >= WORK_FOR_WRITING * writing_took) save();
}

void save_hot_counts_if_due(ULong blocks_done) {
    static ULong looked_at;
    if (blocks_done - looked_at < BLOCKS_BETWEEN_LOOKS) return;
    looked_at = blocks_done;
    save_after(INTERVAL_MS);
}

// Nothing can be written while every thread sleeps.
static Bool sleeps(UInt system_call) {
#ifdef __NR_pause
    if (system_call == __NR_pause) return True;
#endif
    return system_call == __NR_nanosleep || system_call == __NR_clock_nanosleep ||
           system_call == __NR_rt_sigsuspend;
}

void save_hot_counts_before(UInt system_call) {
    if (system_call == __NR_execve || system_call == __NR_execveat) return save_hot_counts_at_end();
    save_after(sleeps(system_call) ? 0 : INTERVAL_MS);
}

void save_hot_counts_at_end(void) {
    const UWord error = save();
    if (error == 0) return;
    VG_(printf)
    ("perfregion: process %d cannot write its counts for --hot: %s; make room, or choose another folder with "
     "-o\n",
     VG_(getpid)(), VG_(strerror)(error));
}
