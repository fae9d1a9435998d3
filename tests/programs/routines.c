/* routines ROUTINES LEAVES: "routine R" calls "leaf L", each with 1 unit, and then "shared", with R + 1
 * units. Inside that, "again" calls a function of the same name, with 1 unit. */
#include "work.h"

__attribute__((noinline)) void shared(struct work work) {
    CHECK(work.first != NULL); /* a loop at the very entry could not be hooked */
    perform(work);
}

int main(int argc, char** argv) {
    char routine[32];
    char leaf[32];
    for (long r = 0; r < argument(argc, argv, 1); ++r) {
        snprintf(routine, sizeof routine, "routine %ld", r);
        const struct work work = prepare(r + 1);
        const struct work inner = prepare(1);
        region_begin(routine);
        for (long l = 0; l < argument(argc, argv, 2); ++l) {
            snprintf(leaf, sizeof leaf, "leaf %ld", l);
            measure(leaf, 1);
        }
        region_begin("shared");
        perform(work);
        region_begin("again");
        shared(inner);
        region_end("again");
        region_end("shared");
        region_end(routine);
    }
    return 0;
}
