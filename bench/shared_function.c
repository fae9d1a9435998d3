/* Two regions of the same length use one function 3 to 1. Prints the seconds that they took.
 * Arguments: the calls, how many times 2 us a call lasts, and anything to start an idle thread too. */
#include <perfregion.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void multiply(uint64_t value, long steps) {
    for (long step = 0; step < steps; ++step) {
        value *= value;
        __asm__ __volatile__("" : "+r"(value));
    }
}

__attribute__((noipa)) void shared(long steps) { multiply(3, steps); }
__attribute__((noipa)) void other(long steps) { multiply(5, steps); }

static void* idle(void* unused) {
    pause();
    return unused;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char** argv) {
    const long calls = argc > 1 ? atol(argv[1]) : 1;
    const long steps = 500 * (argc > 2 ? atol(argv[2]) : 1);
    pthread_t thread;
    if (argc > 3) pthread_create(&thread, NULL, idle, NULL);
    region_begin("three"); /* the first marker sets the library up */
    region_end("three");
    const double start = seconds();
    for (long call = 0; call < calls; ++call) {
        region_begin("three");
        shared(3 * steps);
        other(steps);
        region_end("three");
        region_begin("one");
        shared(steps);
        other(3 * steps);
        region_end("one");
    }
    printf("%f\n", seconds() - start);
    return 0;
}
