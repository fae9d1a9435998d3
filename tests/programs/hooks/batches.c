/* Batches of 1 to 10 units, each a call of process_batch inside a marked region. */
#include "../hooked.h"

OPAQUE int process_batch(char* pages, int units, long c, long d, long e, long f, long g, long h, long ninth) {
    perform((struct work){pages, pages + (long)units * kStride});
    return (int)(c + d + e + f + g + h + ninth) < 0 ? -1 : 2 * units;
}

int main(void) {
    for (int units = 1; units <= 10; ++units) {
        const struct work work = prepare(units);
        region_begin("marked");
        const int result = process_batch(work.first, units, 0, 0, 0, 0, 0, 0, units == 10 ? -1 : 100);
        region_end("marked");
        printf("%d\n", result);
    }
    return 0;
}
