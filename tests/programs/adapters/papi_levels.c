/* Uses PAPI's low level, which only its first region initialises. */
#include <papi.h>

#include "../work.h"

int main(void) {
    const int before = PAPI_is_initialized();
    region_begin("outer");
    PAPI_hl_region_begin("inner");
    PAPI_hl_region_end("inner");
    region_end("outer");
    int set = PAPI_NULL;
    printf("%d %d %d\n", before, PAPI_get_hardware_info() != NULL, PAPI_create_eventset(&set));
    return 0;
}
