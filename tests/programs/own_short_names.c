/* Has other uses for the short names. */
#define PERFREGION_NO_SHORT_NAMES
#include <perfregion.h>

static int region_begin, region_end, region_end_ops, REGION_SCOPE;
static int region_keep(int value) { return value; }

int main(void) {
    perfregion_begin("work");
    perfregion_end("work");
    return region_keep(region_begin + region_end + region_end_ops + REGION_SCOPE);
}
