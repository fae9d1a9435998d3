/* Sleeps 20 times in a region, and prints the nanoseconds and context switches around that region. */
#include <sys/resource.h>
#include <time.h>

#include "work.h"

static long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static long switches(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

int main(void) {
    measure("first", 1);
    const long start = nanoseconds();
    const long earlier = switches();
    region_begin("sleeps");
    for (int i = 0; i < 20; ++i) usleep(5000);
    region_end("sleeps");
    printf("%ld %ld\n", nanoseconds() - start, switches() - earlier);
    return 0;
}
