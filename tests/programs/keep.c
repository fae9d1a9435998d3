/* Computes results that nothing uses. */
#include "work.h"

struct pair {
    uint64_t first, second;
};

/* At least 1,000 instructions, however it is optimised. */
INLINE uint64_t scramble(uint64_t state) {
    for (int i = 0; i < 500; ++i) state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9U;
    return state;
}

int main(int argc, char** argv) {
    (void)argv;
    region_begin("dropped");
    scramble(argc);
    region_end("dropped");

    region_begin("integer");
    region_keep(scramble(argc + 1));
    region_end("integer");

    region_begin("double");
    region_keep((double)scramble(argc + 2));
    region_end("double");

    region_begin("struct");
    const struct pair pair = {0, scramble(argc + 3)};
    region_keep(pair);
    region_end("struct");

    /* Neither an address nor an expression may stand in for the value. */
    static long table[1000];
    region_keep(&table);
    region_begin("loads");
    for (int i = 0; i < 999 + argc; ++i) region_keep(table[i]);
    region_end("loads");

    region_begin("quotient");
    region_keep(1000 / argc / (argc + 1) / (argc + 2));
    region_end("quotient");
    return 0;
}
