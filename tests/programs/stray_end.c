/* Ends a region that never began: outside any region, and inside one. */
#include "work.h"

int main(void) {
    const struct work work = prepare(3);
    region_end("stray");
    region_begin("outer");
    region_end("stray");
    perform(work);
    region_end("outer");
    measure("after", 5);
    return 0;
}
