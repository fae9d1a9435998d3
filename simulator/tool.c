// SPDX-License-Identifier: GPL-2.0-or-later
// The tool's options, its threads, and the requests of perfregion's library. README.md has the protocol.
#include <pub_tool_basics.h>
#include <pub_tool_clreq.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_transtab.h>

#include "core.h"
#include "first_stack.h"
#include "hook_code.h"
#include "hot_counts.h"
#include "hot_file.h"
#include "hot_saving.h"
#include "innermost.h"
#include "instrument.h"
#include "mappings.h"

enum {
    HELLO = VG_USERREQ_TOOL_BASE('P', 'R'),
    NAME_MUTE_FLAG,
    READ,
    NAME_HOOK_CODE,
    NAME_ORIGINAL,
    NAME_REGIONS,
    NAME_PROCESS_FILE,
    READ_ALL_THREADS
};
enum { PROTOCOL = 3, PAGE_BITS = 12 };

static Core* resting;  // by thread; the running thread's entry is stale
static ThreadId running = VG_INVALID_THREADID;
static ULong counts_of_others[COUNTERS];  // of all threads but the running one, and of those that have ended

static const HChar* hot_folder;

static void add_running_to_others(void) {
    for (Counter counter = 0; counter < COUNTERS; ++counter)
        counts_of_others[counter] += core.counts[counter];
}

static void take_running_from_others(void) {
    for (Counter counter = 0; counter < COUNTERS; ++counter)
        counts_of_others[counter] -= core.counts[counter];
}

static void switch_to(ThreadId thread) {
    if (thread == running) return;
    add_running_to_others();
    resting[running] = core;
    core = resting[running = thread];
    take_running_from_others();
    if (core.muted == NULL) core_create(&core);
}

static void before_running(ThreadId thread, ULong blocks_done) {
    switch_to(thread);
    if (machine.is_hot) save_hot_counts_if_due(blocks_done);
}

static void on_system_call(ThreadId thread, UInt number, UWord* arguments, UInt count) {
    if (machine.is_hot) save_hot_counts_before(number);
    before_system_call(thread, number, arguments, count);
}

// The child has a file of its own, and begins outside every region.
static void in_hot_child(ThreadId thread) {
    (void)thread;
    for (UInt other = 0; other < VG_N_THREADS; ++other) {
        if (resting[other].muted != NULL) resting[other].hot = (HotThread){0};
    }
    core.hot = (HotThread){0};
    forget_hot_counts();
    begin_hot_file();
}

static void on_thread_start(ThreadId thread) {
    static Bool has_started = False;
    if (!has_started) arrange_first_stack(thread);
    has_started = True;
}

static void on_thread_exit(ThreadId thread) {
    if (thread == running) add_running_to_others();
    core_destroy(thread == running ? &core : &resting[thread]);
    if (thread != running) return;
    resting[thread] = core;
    running = VG_INVALID_THREADID;
}

static void name_library(Addr start, Addr end) {
    if (machine.library.start == start) return;
    machine.library = (Range){start, end - start};
    VG_(discard_translations_safely)(start, end - start, "perfregion");
}

static void widen(Range* range, Addr address) {
    if (range->size == 0) range->start = address;
    const Addr end = VG_MAX(range->start + range->size, address + 1);
    range->start = VG_MIN(range->start, address);
    range->size = end - range->start;
}

static void read_counters(ULong* values, UWord count, UWord numbers, Bool with_others) {
    for (UWord i = 0; i < count; ++i, numbers >>= 4) {
        const UWord counter = numbers & 15;
        values[i] = counter < COUNTERS ? core.counts[counter] : 0;
        if (counter < COUNTERS && with_others) values[i] += counts_of_others[counter];
    }
}

static Bool on_request(ThreadId thread, UWord* arguments, UWord* result) {
    switch_to(thread);
    switch (arguments[0]) {
    case HELLO: name_library(arguments[1], arguments[2]); break;
    case NAME_MUTE_FLAG:
        core.mute_flag = (const UChar*)arguments[1];
        core.muted = core.mute_flag;
        break;
    case NAME_HOOK_CODE: add_hook_code(arguments[1], arguments[2]); break;
    case NAME_ORIGINAL:
        add_original(arguments[1], (Original){arguments[2], arguments[3]});
        if ((arguments[3] & IS_THUNK) != 0) widen(&machine.thunks, arguments[1]);
        break;
    case NAME_REGIONS: name_regions(arguments[1], (const RegionLayout*)arguments[2]); break;
    case NAME_PROCESS_FILE: name_process_file((const HChar*)arguments[1]); break;
    case READ: read_counters((ULong*)arguments[1], arguments[2], arguments[3], False); break;
    case READ_ALL_THREADS: read_counters((ULong*)arguments[1], arguments[2], arguments[3], True); break;
    default: return False;
    }
    *result = PROTOCOL;
    return True;
}

static Bool is_geometry(const HChar* option, const HChar* name, Geometry* geometry) {
    if (VG_(strncmp)(option, name, VG_(strlen)(name)) != 0) return False;
    HChar* rest = NULL;
    geometry->size = VG_(strtoull10)(option + VG_(strlen)(name), &rest);
    geometry->ways = *rest == ',' ? (UInt)VG_(strtoull10)(rest + 1, &rest) : 0;
    if (*rest != '\0' || geometry->ways == 0 || geometry->size < geometry->ways) {
        VG_(fmsg_bad_option)(option, "expected LINES,WAYS\n");
    }
    return True;
}

static Bool is_hot_event(const HChar* option) {
    const HChar* value = NULL;
    if (!VG_STR_CLO(option, "--hot-event", value)) return False;
    HChar* rest = NULL;
    const ULong counter = VG_(strtoull10)(value, &rest);
    if (*rest != ',' || counter >= COUNTERS || !add_hot_event(counter, rest + 1)) {
        VG_(fmsg_bad_option)(option, "expected NUMBER,NAME\n");
    }
    return True;
}

static Bool on_option(const HChar* option) {
    return VG_BINT_CLO(option, "--counters", machine.counters, 0, (1 << COUNTERS) - 1) ||
           VG_BINT_CLO(option, "--line-bits", machine.l1d.line_bits, 3, PAGE_BITS) ||
           is_geometry(option, "--l1d=", &machine.l1d) || is_geometry(option, "--l1i=", &machine.l1i) ||
           is_geometry(option, "--l2=", &machine.l2) || is_geometry(option, "--llc=", &machine.llc) ||
           is_geometry(option, "--dtlb=", &machine.dtlb) || VG_STR_CLO(option, "--hot-folder", hot_folder) ||
           is_hot_event(option);
}

static void print_usage(void) {
    VG_(printf)("    perfregion run --mode simulate sets this tool's options\n");
}

static void prepare_hot(void) {
    machine.is_hot = True;
    prepare_hot_counts();
    open_hot_folder(hot_folder);
    begin_hot_file();
    VG_(atfork)(NULL, NULL, in_hot_child);
    VG_(track_new_mem_mmap)(on_mapping);
}

static void after_options(void) {
    choose_models();
    machine.l1i.line_bits = machine.l2.line_bits = machine.llc.line_bits = machine.l1d.line_bits;
    machine.dtlb.line_bits = PAGE_BITS;
    if (machine.l1d.line_bits == 0 || machine.l1d.ways == 0 || machine.l1i.ways == 0 ||
        machine.l2.ways == 0 || machine.llc.ways == 0 || machine.dtlb.ways == 0) {
        VG_(fmsg_bad_option)("", "the geometry of a cache is missing\n");
    }
    // Chasing joins conditional blocks, and so runs instructions that the program does not.
    VG_(clo_vex_control).guest_chase = False;
    // Otherwise a load disappears if its register is overwritten before it is used.
    if (wants(LOADS) || machine.has_l1d || machine.has_dtlb) {
        VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtEachInsn;
    }
    prepare_hook_code();
    if (hot_folder != NULL) prepare_hot();
    resting = VG_(calloc)("perfregion.cores", VG_N_THREADS, sizeof(Core));
}

static IRSB* on_block(VgCallbackClosure* closure, IRSB* block, const VexGuestLayout* layout,
                      const VexGuestExtents* extents, const VexArchInfo* host, IRType guest_word,
                      IRType host_word) {
    (void)closure, (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    return instrumented(block);
}

// A fatal signal comes here too.
static void on_exit(Int status) {
    (void)status;
    if (machine.is_hot) save_hot_counts_at_end();
}

static void before_options(void) {
    VG_(details_name)("perfregion");
    VG_(details_version)(NULL);
    VG_(details_description)("simulated counters for regions");
    VG_(details_copyright_author)("Part of perfregion; GPL-2.0-or-later.");
    VG_(details_bug_reports_to)("the perfregion project");
    VG_(basic_tool_funcs)(after_options, on_block, on_exit);
    VG_(needs_command_line_options)(on_option, print_usage, print_usage);
    VG_(needs_client_requests)(on_request);
    VG_(needs_syscall_wrapper)(on_system_call, after_system_call);
    VG_(track_die_mem_munmap)(forget_hook_code);
    VG_(track_pre_thread_first_insn)(on_thread_start);
    VG_(track_start_client_code)(before_running);
    VG_(track_pre_thread_ll_exit)(on_thread_exit);
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
