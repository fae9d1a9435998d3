// SPDX-License-Identifier: GPL-2.0-or-later
// Valgrind puts the arguments and the environment at the top of the stack, where their size moves every
// frame. They go into new pages above it instead, in the same order, so the program loses none of its stack.
#include "first_stack.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_vki.h>

#include "core.h"
#include "mappings.h"
#include "registers.h"
#include "valgrind_core.h"

enum { AUX_END = 0, AUX_ENTRY = 9 };
enum { AUX_PLATFORM = 15, AUX_BASE_PLATFORM = 24, AUX_RANDOM = 25, AUX_FILE_NAME = 31 };

// The stack pointer stays within the stack that Valgrind knows of.
enum { BELOW_TOP = 16 };
// Where in its page the last argument ends. A longer path before an argument then leaves that where it was.
enum { ARGUMENTS_END = 2048 };

// argc, then argv, envp and the auxiliary vector, each with its terminator.
typedef struct {
    UWord* argv;
    UWord* envp;
    UWord* auxv;
    UWord* end;
} Vectors;

static Vectors vectors_at(Addr stack) {
    UWord* const argc = (UWord*)stack;
    Vectors vectors = {.argv = argc + 1, .envp = argc + 1 + *argc + 1};
    UWord* word = vectors.envp;
    while (*word != 0) ++word;
    vectors.auxv = ++word;
    while (*word != AUX_END) word += 2;
    vectors.end = word + 2;
    return vectors;
}

static Addr entry_in(const Vectors* vectors) {
    for (const UWord* pair = vectors->auxv; pair != vectors->end; pair += 2) {
        if (pair[0] == AUX_ENTRY) return pair[1];
    }
    return 0;
}

static void move_pointers(const Vectors* vectors, UWord distance) {
    for (UWord* string = vectors->argv; string != vectors->auxv; ++string) {
        if (*string != 0) *string += distance;
    }
    for (UWord* pair = vectors->auxv; pair != vectors->end; pair += 2) {
        const UWord type = pair[0];
        if (type == AUX_PLATFORM || type == AUX_BASE_PLATFORM || type == AUX_RANDOM || type == AUX_FILE_NAME)
            pair[1] += distance;
    }
}

static Bool map_above(const NSegment* stack, Addr end) {
    const Addr start = stack->end + 1;
    const SizeT size = VG_PGROUNDUP(end) - start;
    const UInt protection = VKI_PROT_READ | VKI_PROT_WRITE | (stack->hasX ? VKI_PROT_EXEC : 0);
    return is_unmapped(start, size) && !sr_isError(VG_(am_mmap_anon_fixed_client)(start, size, protection));
}

void arrange_first_stack(ThreadId thread) {
    const Addr old_stack = VG_(get_SP)(thread);
    const Vectors old = vectors_at(old_stack);
    machine.entry = entry_in(&old);

    const NSegment* segment = VG_(am_find_nsegment)(old_stack);
    const Addr top = segment->end + 1;
    const SizeT vector_bytes = (Addr)old.end - old_stack;
    const Addr strings = old.argv[0];
    const Addr last_argument = old.envp[-2];
    const Addr arguments_end = last_argument + VG_(strlen)((const HChar*)last_argument) + 1;

    const Addr stack = top - BELOW_TOP;
    const UWord least_distance = stack + vector_bytes - strings;
    const UWord distance = least_distance + (ARGUMENTS_END - arguments_end - least_distance) % VKI_PAGE_SIZE;
    if (!map_above(segment, top + distance)) return;

    VG_(memcpy)((void*)(strings + distance), (const void*)strings, top - strings);
    VG_(memmove)((void*)stack, (const void*)old_stack, vector_bytes);
    VG_(memset)((void*)old_stack, 0, stack - old_stack);
    const Vectors moved = vectors_at(stack);
    move_pointers(&moved, distance);

    VG_(client_envp) = (HChar**)moved.envp;
    VG_(client_auxv) = moved.auxv;
    VG_(set_shadow_regs_area)(thread, 0, STACK_POINTER, sizeof stack, (const UChar*)&stack);
    machine.arguments = (Range){stack, top + distance - stack};
}
