/* `matrix N` multiplies two N by N matrices; `hash N` looks N keys up in a table. The function `work` does
 * that and nothing else, so that another simulator's figures for it can be compared. */
#include <perfregion.h>
#include <stdint.h>
#include <stdlib.h>

enum { MOST = 500, SLOTS = 1 << 20 };
static float a[MOST * MOST], b[MOST * MOST], c[MOST * MOST];
static uint64_t table[SLOTS];

static inline uint64_t key(uint64_t i) { return (i % (SLOTS / 2) + 1) * 0x9e3779b97f4a7c15U; }

static inline uint64_t* slot_of(uint64_t wanted) {
    uint64_t at = (wanted ^ wanted >> 29) * 0xbf58476d1ce4e5b9U >> 44;
    while (table[at] != 0 && table[at] != wanted) at = (at + 1) % SLOTS;
    return &table[at];
}

__attribute__((noinline)) uint64_t work(char kind, long n) {
    uint64_t found = 0;
    for (long i = 0; kind == 'h' && i < n; ++i) found += *slot_of(key((uint64_t)i)) != 0;
    for (long i = 0; kind == 'm' && i < n; ++i) {
        for (long j = 0; j < n; ++j) {
            float sum = 0;
            for (long k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
    return found;
}

int main(int argc, char** argv) {
    const long n = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (n <= 0 || (argv[1][0] == 'm' && n > MOST)) return 2;
    for (long i = 0; i < MOST * MOST; ++i) a[i] = b[i] = (float)(i % 7);
    for (uint64_t i = 0; argv[1][0] == 'h' && i < SLOTS / 2; ++i) *slot_of(key(i)) = key(i);
    region_begin("work");
    region_keep(work(argv[1][0], n));
    region_end("work");
    region_keep(c[n % MOST]);
    return 0;
}
