// SPDX-License-Identifier: GPL-2.0-or-later
#include "hook_code.h"

#include <pub_tool_hashtable.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_rangemap.h>

typedef struct {
    VgHashNode node;  // its key is the address in the hook's code
    Original original;
} Entry;

static RangeMap* ranges;  // True for hooks' code
static VgHashTable* entries;

void prepare_hook_code(void) {
    ranges = VG_(newRangeMap)(VG_(malloc), "perfregion.hook_code", VG_(free), False);
    entries = VG_(HT_construct)("perfregion.originals");
}

void add_hook_code(Addr start, SizeT size) {
    if (size != 0) VG_(bindRangeMap)(ranges, start, start + size - 1, True);
}

void add_original(Addr code, Original original) {
    Entry* entry = VG_(HT_lookup)(entries, code);
    if (entry == NULL) {
        entry = VG_(malloc)("perfregion.original", sizeof *entry);
        entry->node.key = code;
        VG_(HT_add_node)(entries, entry);
    }
    entry->original = original;
}

void forget_hook_code(Addr start, SizeT size) {
    if (size == 0 || !in_hook_code(start)) return;
    VG_(bindRangeMap)(ranges, start, start + size - 1, False);
    VG_(HT_ResetIter)(entries);
    for (Entry* entry = VG_(HT_Next)(entries); entry != NULL; entry = VG_(HT_Next)(entries)) {
        if (entry->node.key - start >= size) continue;
        VG_(HT_remove_at_Iter)(entries);
        VG_(free)(entry);
    }
}

Bool in_hook_code(Addr address) {
    UWord first = 0;
    UWord last = 0;
    UWord is_hook_code = False;
    VG_(lookupRangeMap)(&first, &last, &is_hook_code, ranges, address);
    return is_hook_code != False;
}

const Original* original_of(Addr code) {
    const Entry* entry = VG_(HT_lookup)(entries, code);
    return entry != NULL ? &entry->original : NULL;
}
