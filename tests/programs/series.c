/* Calls that differ in known ways. The first argument names the scene. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "work.h"

NOINLINE void batch(size_t units) {
    const struct work work = prepare(units);
    region_begin("batch");
    perform(work);
    region_end_ops("batch", 10 * units);
    munmap(work.first, units * kStride);
}

/* Call i does i units, and so many times 10 operations. */
static void ramp(size_t calls) {
    for (size_t units = 1; units <= calls; ++units) batch(units);
}

static void* worker(void* calls) {
    prctl(PR_SET_NAME, "worker");
    ramp((size_t)calls);
    return NULL;
}

/* One after the other: this thread, another, a child process, and this thread again. */
static void take_turns(void) {
    batch(7);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, worker, (void*)3) == 0 && pthread_join(thread, NULL) == 0);
    const pid_t child = fork();
    if (child == 0) {
        usleep(20000);
        ramp(2);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
    usleep(20000);
    batch(9);
}

NOINLINE void descend(int levels) {
    region_begin("descend");
    if (levels > 1) descend(levels - 1);
    region_end_ops("descend", levels);
}

/* The markers inside `outer` take nearly all of its time, which the correction removes. */
/* The recursive call is all that its parent holds. */
NOINLINE void fold(int depth) {
    region_begin("folded");
    if (depth != 0) {
        region_begin("between");
        fold(depth - 1);
        region_end("between");
    }
    region_end("folded");
}

static void nest(void) {
    for (int i = 0; i < 20; ++i) {
        region_begin("outer");
        for (int j = 0; j < 50; ++j) {
            region_begin("inner");
            region_begin("leaf");
            region_end("leaf");
            region_end("inner");
        }
        region_end("outer");
    }
    descend(3);
    for (int i = 0; i < 200; ++i) fold(1);
    region_begin("early");
    region_begin("late");
    usleep(2000);
    region_end("early");
    usleep(2000);
    region_end("late");
}

/* Every call does 1 unit, but for the first, which does 40, and one in the middle, which does 25. */
static void cold(long calls) {
    region_begin("all");
    for (long i = 0; i < calls; ++i) batch(i == 0 ? 40 : i == calls / 2 ? 25 : 1);
    measure("a small one", 2);
    region_end("all");
}

/* 2,000 calls of 0.4 ms, but for call 1,234, which takes 16 ms. */
static void spike(void) {
    for (int number = 1; number <= 2000; ++number) {
        const long nanoseconds = number == 1234 ? 16000000 : 400000;
        struct timespec start, now;
        region_begin("request");
        clock_gettime(CLOCK_MONOTONIC, &start);
        do {
            clock_gettime(CLOCK_MONOTONIC, &now);
        } while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < nanoseconds);
        region_end("request");
    }
}

/* Calls numbered by their operations; without end if `calls` is negative. */
static void count(long calls) {
    for (long i = 1; i != calls + 1; ++i) {
        region_begin("tick");
        region_end_ops("tick", i);
        if (calls < 0) usleep(100);
    }
}

int main(int argc, char** argv) {
    CHECK(argc > 1);
    const char* scene = argv[1];
    if (!strcmp(scene, "ramp") || !strcmp(scene, "killed")) ramp(argument(argc, argv, 2));
    if (!strcmp(scene, "killed")) {
        region_begin("batch");
        raise(SIGKILL);
    }
    if (!strcmp(scene, "turns")) take_turns();
    if (!strcmp(scene, "spike")) spike();
    if (!strcmp(scene, "nest")) nest();
    if (!strcmp(scene, "cold")) cold(argument(argc, argv, 2));
    if (!strcmp(scene, "count")) count(argument(argc, argv, 2));
    if (!strcmp(scene, "named")) measure(argv[2], 1);
    if (!strcmp(scene, "sites")) {
        batch(1);
        batch(2);
    }
    return 0;
}
