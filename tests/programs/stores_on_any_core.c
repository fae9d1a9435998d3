/* Prints what region_last says of calls that make 100 stores each, with long stretches between them. The
 * argument is a delay before the first marker. */
#include "work.h"

static volatile int sink;

NOINLINE void one_call(void) {
    region_begin("stores");
#pragma GCC unroll 100
    for (int i = 0; i < 100; ++i) sink = 0;
    region_end("stores");
}

int main(int argc, char** argv) {
    spin((uint64_t)argument(argc, argv, 1));
    for (int call = 0; call < 8; ++call) {
        one_call();
        uint64_t stores = 0;
        if (region_last("stores", "L1-dcache-stores", &stores) == 0) {
            printf("%lu\n", stores);
        } else {
            puts("none");
        }
        spin(90000);
    }
    return 0;
}
