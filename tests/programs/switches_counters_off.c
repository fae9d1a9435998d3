/* Turns all of its perf events off, ours among them. */
#include <sys/prctl.h>

#include "work.h"

int main(void) {
    measure("before", 5);
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    measure("off", 5);
    measure("off", 5);
    prctl(PR_TASK_PERF_EVENTS_ENABLE);
    measure("after", 5);

    const struct work uncounted = prepare(7);
    const struct work counted = prepare(3);
    region_begin("partly");
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    perform(uncounted);
    prctl(PR_TASK_PERF_EVENTS_ENABLE);
    perform(counted);
    region_end("partly");
    return 0;
}
