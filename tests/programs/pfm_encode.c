// Prints libpfm4's `config` for each name, less the bits that the kernel sets.
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>

int main(int argc, char** argv) {
    if (pfm_initialize() != PFM_SUCCESS) return 1;
    for (int at = 1; at < argc; ++at) {
        struct perf_event_attr attr = {0};
        pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
        const int result = pfm_get_os_event_encoding(argv[at], PFM_PLM3, PFM_OS_PERF_EVENT, &request);
        if (result != PFM_SUCCESS) {
            fprintf(stderr, "%s: %s\n", argv[at], pfm_strerror(result));
            return 1;
        }
        printf("%#llx\n", (unsigned long long)attr.config);
    }
    return 0;
}
