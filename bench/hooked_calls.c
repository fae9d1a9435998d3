/* Calls one small function as often as the argument says. */
#include <stdlib.h>

static volatile long sink;

__attribute__((noinline)) void hooked(long value) { sink = sink + value; }

int main(int argc, char** argv) {
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; --left) hooked(left);
    return 0;
}
