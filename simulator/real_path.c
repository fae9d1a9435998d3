// SPDX-License-Identifier: GPL-2.0-or-later
// Valgrind 3.27 follows one link, and takes its target from the working directory. A program that is started
// through a link then gets a wrong /proc/self/exe. The linker sends those calls here, and the kernel answers.
#include <pub_tool_basics.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_vki.h>

enum { OPEN_PATH_ONLY = 010000000 };  // O_PATH

Bool __wrap_vgPlain_realpath(const HChar* path, HChar* resolved) {
    const Int file = VG_(fd_open)(path, OPEN_PATH_ONLY, 0);
    if (file < 0) return False;
    HChar link[32];
    VG_(sprintf)(link, "/proc/self/fd/%d", file);
    const SSizeT size = VG_(readlink)(link, resolved, VKI_PATH_MAX - 1);
    VG_(close)(file);
    if (size < 0) return False;
    resolved[size] = '\0';
    return True;
}
