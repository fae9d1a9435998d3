/* A library whose constructor runs before a preloaded library's, and whose destructor runs after. */
#include "work.h"

__attribute__((constructor)) static void construct(void) { measure("constructor", 3); }
__attribute__((destructor)) static void destruct(void) { measure("destructor", 4); }
