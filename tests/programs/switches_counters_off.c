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
    return 0;
}
