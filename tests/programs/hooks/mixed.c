/* Markers inside a hooked function, inside markers. */
#include "../hooked.h"

OPAQUE void leaf(void) { touch(); }

OPAQUE void middle(void) {
    region_begin("inside");
    leaf();
    region_end("inside");
    leaf();
    touch();
}

int main(void) {
    region_begin("outside");
    for (int i = 0; i < 3; ++i) middle();
    region_end("outside");
    printf("%ld\n", sink);
    return 0;
}
