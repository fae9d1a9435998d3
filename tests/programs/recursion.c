/* A region five deep in itself, with 2 units at each level. */
#include "work.h"

#define LEVEL(n, inner) (region_begin("recursive"), perform(work[n]), (inner), region_end("recursive"))

int main(void) {
    const struct work work[] = {prepare(2), prepare(2), prepare(2), prepare(2), prepare(2)};
    LEVEL(0, LEVEL(1, LEVEL(2, LEVEL(3, LEVEL(4, (void)0)))));
    measure("after", 5);
    return 0;
}
