/* Prints the instructions that PAPI sees between two calls of PAPI_read, with the events named. The first
 * must be the one that counts instructions. */
#include <papi.h>
#include <stdio.h>

enum { kMostEvents = 8 };

int main(int argc, char** argv) {
    int set = PAPI_NULL;
    int failed = argc > kMostEvents || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
                 PAPI_create_eventset(&set) != PAPI_OK;
    for (int i = 1; i < argc && !failed; ++i) failed = PAPI_add_named_event(set, argv[i]) != PAPI_OK;
    if (failed || PAPI_start(set) != PAPI_OK) {
        fputs("papi_bracket: PAPI cannot count these events\n", stderr);
        return 1;
    }
    long long before[kMostEvents];
    long long after[kMostEvents];
    for (int call = 0; call < 3; ++call) {
        PAPI_read(set, before);
        PAPI_read(set, after);
    }
    printf("%lld\n", after[0] - before[0]);
    return 0;
}
