/* Calls a region of 201 instructions n times, and prints its peak memory in KiB. */
#include "work.h"

int main(int argc, char** argv) {
    for (long left = argument(argc, argv, 1); left > 0; --left) {
        region_begin("loop");
        spin(100);
        region_end("loop");
    }
    FILE* status = fopen("/proc/self/status", "r");
    CHECK(status);
    long peak = 0;
    for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, "VmHWM: %ld", &peak);
    fclose(status);
    printf("%ld\n", peak);
    return 0;
}
