// A small benchmark. Each macro makes one edit, and none changes what it prints.
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 2048, ROUNDS = 20 };

#ifdef HARMLESS
char unrelated_buffer[5000] = "moves the data";

int unused_function(int place) { return printf("moves the code: %s\n", unrelated_buffer + place); }
#endif

static struct {
    unsigned value;
#ifdef WIDER_ITEMS
    char name[60];
#endif
} items[ITEMS];

static volatile unsigned last_seen;

static void fill(void) {
    unsigned state = 1;
    for (int i = 0; i < ITEMS; ++i) {
        state = state * 1664525 + 1013904223;
        items[i].value = state;
    }
}

__attribute__((noipa)) static unsigned sum(unsigned seed) {
    unsigned total = 0;
    region_begin("sum");
    for (int i = 0; i < ITEMS; ++i) {
        total += items[i].value;
        seed = seed * 1664525 + 1013904223;
        // Both are true half of the time, so the instructions are the same.
#ifdef UNPREDICTABLE_BRANCH
        if (seed & 1U << 29) last_seen = seed;
#else
        if (seed & 1U << 1) last_seen = seed;
#endif
    }
    region_end("sum");
    return total;
}

int main(void) {
    fill();
#ifdef HARMLESS
    last_seen = malloc(40) != NULL;
#endif
#ifdef ONE_MORE_CALL
    sum(ROUNDS);
#endif
    unsigned total = 0;
    for (unsigned round = 0; round < ROUNDS; ++round) total += sum(round);
    printf("%u\n", total);
}
