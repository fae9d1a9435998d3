/* Mistakes get each tool's own status. */
#define LIKWID_PERFMON
#include <errno.h>
#include <likwid-marker.h>
#include <papi.h>

#include "../work.h"

int main(void) {
    CHECK(PAPI_hl_region_end("papi") == PAPI_EMISC);
    CHECK(PAPI_hl_region_begin("papi") == PAPI_OK && PAPI_hl_region_end("other") == PAPI_EINVAL);
    CHECK(PAPI_hl_region_end("papi") == PAPI_OK);
    CHECK(LIKWID_MARKER_STOP("likwid") == -EFAULT);
    CHECK(LIKWID_MARKER_START("likwid") == 0 && LIKWID_MARKER_STOP("likwid") == 0);
    LIKWID_MARKER_START(NULL);
    LIKWID_MARKER_STOP(NULL);
    LIKWID_MARKER_GET(NULL, NULL, NULL, NULL, NULL);
    return 0;
}
