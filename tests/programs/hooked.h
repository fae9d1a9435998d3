/* For the programs in hooks/, whose functions are hooked from outside. */
#ifndef HOOKED_H
#define HOOKED_H

#include "work.h"

/* Called as written: not inlined, cloned or merged. */
#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif

static volatile long sink __attribute__((unused));

/* Makes a function long enough to patch, and the call before it no tail call. */
INLINE void touch(void) { sink = sink + 1; }

#endif
