/* Four threads each call a region of 2n + 1 instructions 50 times, long enough to preempt each other. */
#include <pthread.h>
#include <sys/resource.h>

#include "work.h"

static void* worker(void* n) {
    for (int call = 0; call < 50; ++call) {
        region_begin("spin");
        spin((uint64_t)n);
        region_end("spin");
    }
    struct rusage usage;
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0 && usage.ru_nivcsw > 0);
    return NULL;
}

int main(int argc, char** argv) {
    pthread_t threads[4];
    for (int i = 0; i < 4; ++i)
        CHECK(pthread_create(&threads[i], NULL, worker, (void*)argument(argc, argv, 1)) == 0);
    for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
    return 0;
}
