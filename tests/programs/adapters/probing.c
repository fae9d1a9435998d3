/* Prints which tools it finds, as a program does that would then use more of them. */
#include <dlfcn.h>
#include <stdio.h>

extern void likwid_markerInit(void) __attribute__((weak));
extern int PAPI_hl_region_begin(const char*) __attribute__((weak));
extern void GOMP_parallel(void) __attribute__((weak));

int main(void) {
    const char* names[] = {"likwid_markerStartRegion", "likwid_markerinit_", "PAPI_hl_region_end",
                           "papif_hl_stop_",           "GOMP_parallel",      "__kmpc_fork_call",
                           "ompt_start_tool",          "nvtxRangePushA"};
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
        if (dlsym(RTLD_DEFAULT, names[i])) puts(names[i]);
    }
    printf("%d\n", !!likwid_markerInit + !!PAPI_hl_region_begin + !!GOMP_parallel);
    return 0;
}
