/* Four threads make their first call of a hooked function together, and 999 more each. */
#include <pthread.h>

#include "../hooked.h"

static pthread_barrier_t barrier;

OPAQUE long step(long value) { return touch(), value * 31 % 1000003 + 1; }

static void* body(void* value) {
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 1000; ++i) *(long*)value = step(*(long*)value);
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    long values[4] = {1, 2, 3, 4};
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 4; ++i) CHECK(pthread_create(&threads[i], NULL, body, &values[i]) == 0);
    for (int i = 0; i < 4; ++i) CHECK(pthread_join(threads[i], NULL) == 0);
    printf("%ld %ld %ld %ld\n", values[0], values[1], values[2], values[3]);
    return 0;
}
