// SPDX-License-Identifier: GPL-2.0-or-later
#include "glibc.h"

#include <pub_tool_debuginfo.h>
#include <pub_tool_libcbase.h>

static Bool in_object(Addr code, const HChar* prefix) {
    const DebugInfo* object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), code);
    const HChar* name = object != NULL ? VG_(DebugInfo_get_soname)(object) : NULL;
    return name != NULL && VG_(strncmp)(name, prefix, VG_(strlen)(prefix)) == 0;
}

Bool in_loader(Addr code) { return in_object(code, "ld-linux"); }

Bool begins_loader_malloc(Addr code) {
    const HChar* name = NULL;
    return in_loader(code) && VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), code, &name) &&
           VG_(strcmp)(name, "__minimal_malloc") == 0;
}

Bool in_getenv(Addr code) {
    const HChar* name = NULL;
    return in_object(code, "libc.so") && VG_(get_fnname)(VG_(current_DiEpoch)(), code, &name) &&
           VG_(strcmp)(name, "getenv") == 0;
}
