// Its time is in `tiny`, whose calls take nanoseconds. `batch` calls it, and is called kBatches times on each
// thread. The argument is the number of threads.
#include <perfregion.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBatches = 50, kMostThreads = 4 };

#ifndef NO_KERNEL
__attribute__((noipa)) unsigned long tiny(unsigned long state) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15;
    return state;
}

__attribute__((noipa)) unsigned long batch(unsigned long state, long calls) {
    for (long i = 0; i < calls; ++i) state = tiny(state) + 1;
    return state;
}
#endif

#ifndef NO_MAIN
unsigned long batch(unsigned long state, long calls);

__attribute__((noipa)) static void* work(void* state) {
#ifdef MARKED
    region_begin("marked");
#endif
    for (int i = 0; i < kBatches; ++i) *(unsigned long*)state = batch(*(unsigned long*)state, 1000000);
#ifdef MARKED
    region_end("marked");
#endif
    return NULL;
}

int main(int argc, char** argv) {
    const int count = argc > 1 ? atoi(argv[1]) : 1;
    pthread_t threads[kMostThreads];
    unsigned long states[kMostThreads] = {1, 2, 3, 4};
    for (int i = 0; i < count; ++i) pthread_create(&threads[i], NULL, work, &states[i]);
    for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
    printf("%lu\n", states[0]);
    return 0;
}
#endif
