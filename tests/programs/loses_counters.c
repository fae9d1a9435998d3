/* The same loop before, while and after pinned events of its own hold all of four counters. With an argument,
 * they hold them from before its first marker. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "work.h"

enum { kCounters = 4 };

int main(int argc, char** argv) {
    int held[kCounters];
    (void)argv;
    if (argc == 1) measure("before", 20);
    for (int i = 0; i < kCounters; ++i) {
        struct perf_event_attr attr = {
            .size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1, .pinned = i == 0};
        held[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, i == 0 ? -1 : held[0], 0);
        CHECK(held[i] >= 0);
    }
    for (int call = 0; call < 4; ++call) measure("meanwhile", 20);
    for (int i = 0; i < kCounters; ++i) close(held[i]);
    for (int call = 0; call < 3; ++call) measure("after", 20);
    return 0;
}
