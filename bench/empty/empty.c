/* An empty region inside another, with the markers of LIKWID, PAPI or NVTX. */
#if defined(PAPI)
#include <papi.h>
#define BEGIN PAPI_hl_region_begin
#define END PAPI_hl_region_end
#elif defined(NVTX)
#include <nvtx3/nvToolsExt.h>
#define BEGIN nvtxRangePushA
#define END(name) nvtxRangePop()
#else
#define LIKWID_PERFMON
#include <likwid-marker.h>
#define BEGIN LIKWID_MARKER_START
#define END LIKWID_MARKER_STOP
#endif

int main(void) {
    for (int call = 0; call < 15; ++call) {
        BEGIN("outer");
        BEGIN("empty");
        END("empty");
        END("outer");
    }
    return 0;
}
