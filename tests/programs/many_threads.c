/* n threads are alive at once, each past its first marker, while main opens m files. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>

#include "work.h"

static pthread_barrier_t measured;

static void* worker(void* unused) {
    measure("worker", 1);
    pthread_barrier_wait(&measured);
    pause();
    return unused;
}

int main(int argc, char** argv) {
    const long count = argument(argc, argv, 1);
    struct rlimit before, after;
    getrlimit(RLIMIT_NOFILE, &before);
    pthread_barrier_init(&measured, NULL, count + 1);
    pthread_t thread;
    for (long i = 0; i < count; ++i) CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
    pthread_barrier_wait(&measured);
    for (long i = argument(argc, argv, 2); i > 0; --i) CHECK(open("/dev/null", O_RDONLY) >= 0);
    getrlimit(RLIMIT_NOFILE, &after);
    CHECK(after.rlim_cur == before.rlim_cur);
    return 0;
}
