/* Reads each cache line of a working set once, in shuffled order. Only that loop is measured: a count of
 * the whole program would be mostly set-up. At -O2 an access is 6 instructions, 2 loads and 1 branch.
 *
 *     cc -O2 -I markers examples/random-access/random-access.c -o random-access
 *     perfregion run ./random-access [KiB]
 */
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>

enum { kLineBytes = 64, kDefaultKib = 32 * 1024, kLargestKib = 64 * 1024 * 1024 };

struct line {
    _Alignas(kLineBytes) uint64_t value;
};

static void shuffle(uint64_t* order, size_t count) {
    uint64_t state = 1;
    for (size_t i = 0; i < count; ++i) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const size_t other = (state >> 32) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static void read_all(const struct line* lines, const uint64_t* order, size_t count) {
    region_begin("random-access");
    uint64_t sum = 0;
    size_t i = 0;
#pragma GCC unroll 1
    do sum += lines[order[i]].value;
    while (++i != count);
    region_keep(sum); /* nothing else uses it, so the compiler would drop the loop */
    region_end_ops("random-access", count);
}

int main(int argc, char** argv) {
    char* rest = "";
    const long kib = argc > 1 ? strtol(argv[1], &rest, 10) : kDefaultKib;
    if (argc > 2 || *rest || kib < 1 || kib > kLargestKib) {
        fprintf(stderr, "usage: random-access [working set in KiB, from 1 to %d]\n", kLargestKib);
        return 2;
    }
    const size_t count = (size_t)kib * 1024 / kLineBytes;
    struct line* lines = aligned_alloc(kLineBytes, count * sizeof *lines);
    uint64_t* order = calloc(count, sizeof *order);
    if (!lines || !order) {
        perror("random-access");
        exit(1);
    }
    for (size_t i = 0; i < count; ++i) lines[i].value = i;
    shuffle(order, count);

    read_all(lines, order, count);
    printf("read %zu cache lines\n", count);
    free(order);
    free(lines);
    return 0;
}
