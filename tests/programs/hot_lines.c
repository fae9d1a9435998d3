/* hot_lines N: "heavy" runs the loop of `mix` 3 N times, inlined; "light" runs that of `plain` N times. */
#include <perfregion.h>
#include <stdlib.h>

static volatile unsigned sink;

static inline __attribute__((always_inline)) void mix(long rounds) {
    for (long i = 0; i < rounds; ++i) sink = sink * 31 + 7; /* <b>the mixing line</b> */
}

__attribute__((noinline)) void outer(long rounds) {
    mix(rounds);
#ifdef EDITED
    for (long i = 0; i < rounds; ++i) sink = sink + 1; /* the added line */
#endif
}

__attribute__((noinline)) void plain(long rounds) {
    for (long i = 0; i < rounds; ++i) sink = sink * 31 + 7;
}

int main(int argc, char** argv) {
    const long rounds = argc > 1 ? atol(argv[1]) : 0;
    region_begin("all;of it");
    region_begin("heavy");
    outer(3 * rounds);
    region_end("heavy");
    region_begin("light");
    plain(rounds);
    region_end("light");
    region_end("all;of it");
    return 0;
}
