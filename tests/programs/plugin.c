/* A library whose one region is called NAME. Two builds of it put different text at the same address. */
#include <perfregion.h>

#ifndef NAME
#define NAME "plugin"
#endif

void marked(void) {
    region_begin(NAME);
    region_end(NAME);
}
