/* PAPI's high-level regions alone. */
#include <papi.h>

#include "../work.h"

NOINLINE void marked(const char* name, size_t units) {
    const struct work work = prepare(units);
    PAPI_hl_region_begin(name);
    perform(work);
    PAPI_hl_region_end(name);
    munmap(work.first, units * kStride);
}

/* The end is a tail call. */
NOINLINE void descend(int depth) { /* NOLINT(misc-no-recursion) */
    PAPI_hl_region_begin("descend");
    if (depth != 0) descend(depth - 1);
    marked("after", 1);
    PAPI_hl_region_end("descend");
}

int main(void) {
    if (PAPI_hl_region_begin("outer") != PAPI_OK) return puts("not measured"), 0;
    for (int call = 0; call < 3; ++call) marked("work", 10);
    CHECK(PAPI_hl_read("outer") == PAPI_OK && PAPI_hl_read("work") == PAPI_EINVAL);
    CHECK(PAPI_hl_region_end("outer") == PAPI_OK);
    descend(2);
    CHECK(PAPI_hl_stop() == PAPI_OK);
    CHECK(PAPI_hl_stop() == PAPI_ENOEVNT);
    return 0;
}
