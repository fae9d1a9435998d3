/* rank_regions CALLS: one rank's work, in 100 regions whose calls differ in length. */
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    const long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    for (int region = 0; region < 100; ++region) {
        char name[16];
        snprintf(name, sizeof name, "region %d", region);
        for (long call = 0; call < calls; ++call) {
            region_begin(name);
            for (volatile long step = 0; step < 100 * call; ++step) continue;
            region_end(name);
        }
    }
    return 0;
}
