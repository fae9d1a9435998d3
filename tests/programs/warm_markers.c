/* Calls warm markers of every kind, and prints how many read() calls, context switches and page faults that
 * took. Each time that the library asks the kernel, it reads. The argument is the number of rounds. */
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>

#include "hooked.h"

static long reads_so_far(int io) {
    char text[512] = {0};
    CHECK(pread(io, text, sizeof text - 1, 0) > 0);
    return strtol(strstr(text, "syscr:") + strlen("syscr:"), NULL, 10);
}

OPAQUE void descend(int depth) {
    region_begin("recursive");
    spin(10);
    if (depth > 0) descend(depth - 1);
    region_end("recursive");
}

NOINLINE void round_of_markers(void) {
    static char run_time_name[] = "run-time name";
    region_begin("outer");
    region_begin("inner");
    spin(100);
    region_end("inner");
    region_begin(run_time_name);
    region_end(run_time_name);
    descend(2);
    region_end("outer");
}

int main(int argc, char** argv) {
    const int io = open("/proc/thread-self/io", O_RDONLY);
    struct rusage before, after;
    reads_so_far(io);
    for (int round = 0; round < 3; ++round) round_of_markers();
    getrusage(RUSAGE_THREAD, &before);
    const long reads = reads_so_far(io) + 1;
    for (long round = argument(argc, argv, 1); round > 0; --round) round_of_markers();
    const long more_reads = reads_so_far(io) - reads;
    getrusage(RUSAGE_THREAD, &after);
    printf("%ld %ld %ld\n", more_reads, after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw,
           after.ru_minflt - before.ru_minflt);
    return 0;
}
