/* Calls of 1 to 39 units in a fixed random order, with work and naps between and around them. It prints the
 * units of each "inner" call, and then those of "outer" in all. The argument is the number of rounds. */
#include "work.h"

static uint64_t state = 1;

static size_t below(size_t limit) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

NOINLINE void one_round(struct work before, struct work inside) {
    region_begin("outer");
    perform(before);
    region_begin("inner");
    perform(inside);
    region_end("inner");
    region_end("outer");
}

int main(int argc, char** argv) {
    size_t outer = 0;
    for (long round = argument(argc, argv, 1); round > 0; --round) {
        const size_t before = 1 + below(below(2) ? 3 : 39);
        const size_t inside = 1 + below(below(2) ? 3 : 39);
        const struct work first = prepare(before);
        const struct work second = prepare(inside);
        if (below(4) == 0) usleep(1);
        one_round(first, second);
        munmap(first.first, before * kStride);
        munmap(second.first, inside * kStride);
        printf("%zu\n", inside);
        outer += before + inside;
    }
    printf("%zu\n", outer);
    return 0;
}
