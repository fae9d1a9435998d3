/* Four named threads do 10, 20, 30 and 40 units while main does 5. Prints their ids. */
#include <pthread.h>

#include "work.h"

static pthread_barrier_t start;

static void* worker(void* number) {
    char name[16];
    snprintf(name, sizeof name, "worker-%d", (int)(intptr_t)number);
    pthread_setname_np(pthread_self(), name);
    printf("%d\n", gettid());
    pthread_barrier_wait(&start);
    measure("worker", 10 * (size_t)number);
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    pthread_barrier_init(&start, NULL, 4);
    for (intptr_t i = 0; i < 4; ++i) CHECK(pthread_create(&threads[i], NULL, worker, (void*)(i + 1)) == 0);
    measure("main", 5);
    for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
    return 0;
}
