// SPDX-License-Identifier: GPL-2.0-or-later
#include "hot_file.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

#include "hot_counts.h"
#include "valgrind_core.h"

enum { MOST_EVENTS = 64, NAME_BYTES = 96 };
// Of a block that leads to the library, so many steps at its end are written as edges.
enum { EDGE_STEPS = 8 };

typedef struct {
    Counter counter;
    const HChar* name;
} Event;

static Event events[MOST_EVENTS];
static UInt event_count;

// Kept open, since the folder may be renamed and the program may change its root.
static Int folder = -1;
static UWord folder_error;
static HChar stem[NAME_BYTES];
static HChar process_file[NAME_BYTES];

static struct {
    Int descriptor;
    UWord error;
    UInt used;
    HChar buffer[1 << 16];
} draft;

Bool add_hot_event(Counter counter, const HChar* name) {
    if (event_count == MOST_EVENTS) return False;
    events[event_count++] = (Event){counter, name};
    return True;
}

void open_hot_folder(const HChar* path) {
    const SysRes opened = VG_(open)(path, VKI_O_RDONLY, 0);
    folder_error = sr_Err(opened);
    if (!sr_isError(opened)) folder = VG_(safe_fd)((Int)sr_Res(opened));
}

// Process ids repeat, and exec keeps them.
void begin_hot_file(void) {
    struct vki_timeval now;
    VG_(gettimeofday)(&now, NULL);
    VG_(sprintf)(stem, "simulated-%d-%llx", VG_(getpid)(), (ULong)now.tv_sec * 1000000 + now.tv_usec);
    process_file[0] = '\0';
}

void name_process_file(const HChar* name) { VG_(strncpy)(process_file, name, sizeof process_file - 1); }

static void flush_draft(void) {
    for (UInt done = 0; done < draft.used && draft.error == 0;) {
        const Int written = VG_(write)(draft.descriptor, draft.buffer + done, (Int)(draft.used - done));
        if (written <= 0) draft.error = written < 0 ? -written : VKI_ENOSPC;
        done += written;
    }
    draft.used = 0;
}

static void put(HChar character) {
    if (draft.used == sizeof draft.buffer) flush_draft();
    draft.buffer[draft.used++] = character;
}

static void put_text(const HChar* text) {
    while (*text != '\0') put(*text++);
}

static void put_field(const HChar* text) {
    put('\t');
    for (; *text != '\0'; ++text) {
        if (*text == '\\' || *text == '\n') put('\\');
        put(*text == '\n' ? (HChar)'n' : *text);
    }
}

static inline void put_number(ULong number, UInt base) {
    HChar digits[20];
    UInt count = 0;
    do {
        digits[count++] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number != 0);
    put('\t');
    while (count != 0) put(digits[--count]);
}

static ULong count_of(Counter counter, const Step* step, const ULong* cells, ULong runs) {
    const ULong fixed = (Int)counter < STATIC_COUNTERS ? step->amounts[counter] * runs : 0;
    return fixed + (machine.cell_of[counter] != RUNS_CELL ? cells[machine.cell_of[counter]] : 0);
}

static void put_step(const HChar* key, UWord node, const Step* step, const ULong* cells, ULong runs) {
    ULong any = 0;
    for (UInt i = 0; i < event_count; ++i) any |= count_of(events[i].counter, step, cells, runs);
    if (any == 0) return;
    put_text(key);
    put_number(node, 10);
    step->place.module == NO_MODULE ? put_field("none") : put_number(step->place.module, 10);
    put_number(step->place.address, 16);
    for (UInt i = 0; i < event_count; ++i) put_number(count_of(events[i].counter, step, cells, runs), 10);
    put('\n');
}

static void put_row(const Row* row, UWord node) {
    const Block* block = row->block;
    ULong runs = 0;
    for (UInt i = block->step_count; i-- > 0;) {
        const ULong* cells = row->cells + (SizeT)i * machine.cells_per_step;
        if (block->steps[i].counts_runs) runs = cells[RUNS_CELL];
        const Bool is_edge = node != 0 && row->leads_to_library && i + EDGE_STEPS >= block->step_count;
        put_step(is_edge ? "edge" : "count", node, &block->steps[i], cells, runs);
    }
}

static void put_all(void) {
    put_text("perfregion hot\nevents\texact");
    for (UInt i = 0; i < event_count; ++i) put_field(events[i].name);
    for (Word number = 0; number < module_count(); ++number) {
        put_text("\nmodule");
        put_field(module_at(number)->build_id);
        put_field(module_at(number)->path);
    }
    put_text("\nprocess");
    put_field(process_file);
    put('\n');
    for_each_row(put_row);
    flush_draft();
}

static SysRes call_in_folder(UWord number, const HChar* name, UWord third, UWord fourth) {
    return VG_(do_syscall)(number, folder, (UWord)name, third, fourth, 0, 0, 0, 0);
}

UWord write_hot_file(void) {
    if (folder < 0) return folder_error;
    HChar name[2 * NAME_BYTES];
    HChar draft_name[2 * NAME_BYTES];
    VG_(sprintf)(name, "%s.hot", stem);
    VG_(sprintf)(draft_name, "%s.perfregion-tmp", stem);
    const SysRes opened =
        call_in_folder(__NR_openat, draft_name, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_EXCL, 0666);
    if (sr_isError(opened)) return sr_Err(opened);
    draft.descriptor = (Int)sr_Res(opened);
    draft.error = 0;
    put_all();
    VG_(close)(draft.descriptor);
    if (draft.error == 0)
        draft.error = sr_Err(call_in_folder(__NR_renameat, draft_name, folder, (UWord)name));
    if (draft.error != 0) call_in_folder(__NR_unlinkat, draft_name, 0, 0);
    return draft.error;
}
