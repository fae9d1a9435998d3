/* Every tenth call of 10,000 does 20 units, and the others none. */
#include "hooked.h"

OPAQUE void step(struct work work) {
    if (work.first != NULL) perform(work);
}

int main(void) {
    for (int call = 0; call < 10000; ++call) {
        const struct work work = call % 10 == 0 ? prepare(20) : (struct work){NULL, NULL};
        region_begin("marked");
        step(work);
        region_end("marked");
        if (work.first != NULL) munmap(work.first, 20UL * kStride);
    }
    return 0;
}
