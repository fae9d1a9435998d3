// SPDX-License-Identifier: GPL-2.0-or-later
// Where Valgrind keeps the program's registers.
#pragma once
#include <pub_tool_basics.h>
#include <pub_tool_guest.h>

#if defined(VGA_amd64)
enum {
    STACK_POINTER = offsetof(VexGuestArchState, guest_RSP),
    FIRST_ARGUMENT = offsetof(VexGuestArchState, guest_RDI),
    SECOND_ARGUMENT = offsetof(VexGuestArchState, guest_RSI),
    FLAGS = offsetof(VexGuestArchState, guest_CC_DEP1)
};
#else
enum {
    STACK_POINTER = offsetof(VexGuestArchState, guest_XSP),
    FIRST_ARGUMENT = offsetof(VexGuestArchState, guest_X0),
    SECOND_ARGUMENT = offsetof(VexGuestArchState, guest_X1),
    FLAGS = offsetof(VexGuestArchState, guest_CC_DEP1)
};
#endif
