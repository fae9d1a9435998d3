/* Calls one small function as often as the argument says. */
#include <stdlib.h>

static volatile long sink;

#ifdef LOOPING
/* Its loop has one trip. */
__attribute__((noinline)) void hooked(long value) {
    sink = 0;
    do {
        sink = sink + value;
    } while (sink == 0);
    sink = 0;
}
#else
__attribute__((noinline)) void hooked(long value) { sink = sink + value; }
#endif

int main(int argc, char** argv) {
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; --left) hooked(left);
    return 0;
}
