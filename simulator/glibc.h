// SPDX-License-Identifier: GPL-2.0-or-later
// The places in glibc through which paths and the environment would reach the counts of unrelated code.
#pragma once
#include <pub_tool_basics.h>

Bool in_loader(Addr code);

// The start of the loader's first malloc. It holds the libraries' paths, and after them the first thread's
// TLS.
Bool begins_loader_malloc(Addr code);

Bool in_getenv(Addr code);
