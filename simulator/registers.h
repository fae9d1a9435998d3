// SPDX-License-Identifier: GPL-2.0-or-later
// Where Valgrind keeps the program's registers.
#pragma once
#include <pub_tool_basics.h>
#include <pub_tool_guest.h>

#if defined(VGA_amd64)
enum {
    STACK_POINTER = offsetof(VexGuestArchState, guest_RSP),
    FIRST_ARGUMENT = offsetof(VexGuestArchState, guest_RDI)
};
#else
enum {
    STACK_POINTER = offsetof(VexGuestArchState, guest_XSP),
    FIRST_ARGUMENT = offsetof(VexGuestArchState, guest_X0)
};
#endif
