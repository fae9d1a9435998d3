/* LIKWID's markers alone. Prints what GetRegion gives for "work". */
#define LIKWID_PERFMON
#include <errno.h>
#include <likwid-marker.h>
#include <pthread.h>

#include "../work.h"

NOINLINE void marked(const char* tag, size_t units) {
    const struct work work = prepare(units);
    LIKWID_MARKER_START(tag);
    perform(work);
    LIKWID_MARKER_STOP(tag);
    munmap(work.first, units * kStride);
}

NOINLINE void overlap(void) {
    const struct work first = prepare(1), both = prepare(2), second = prepare(4);
    LIKWID_MARKER_START("a");
    perform(first);
    LIKWID_MARKER_START("b");
    perform(both);
    LIKWID_MARKER_STOP("a");
    perform(second);
    LIKWID_MARKER_STOP("b");
    munmap(first.first, kStride);
}

NOINLINE void* on_thread(void* unused) {
    LIKWID_MARKER_THREADINIT;
    marked("work", 5);
    return unused;
}

NOINLINE void print_region(const char* tag, int capacity) {
    double events[4] = {-1, -1, -1, -1}, seconds = -1;
    int calls = -1;
    LIKWID_MARKER_GET(tag, &capacity, events, &seconds, &calls);
    printf("%s %d %.9f %d %f %f %f\n", tag, calls, seconds, capacity, events[0], events[1], events[2]);
}

int main(void) {
    LIKWID_MARKER_INIT;
    if (LIKWID_MARKER_REGISTER("work") != 0) return puts("not measured"), 0;
    for (int call = 0; call < 3; ++call) marked("work", 10);
    overlap();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, on_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);

    for (int round = 2; round <= 3; ++round) {
        for (int call = 0; call < round; ++call) marked("warm", 7);
        CHECK(LIKWID_MARKER_RESET("warm") == 0);
    }
    CHECK(LIKWID_MARKER_START("running") == 0 && LIKWID_MARKER_RESET("running") == -EFAULT);
    CHECK(LIKWID_MARKER_STOP("running") == 0);
    marked("warm", 2);

    print_region("work", 4);
    print_region("warm", 1);
    print_region("never", 1);
    LIKWID_MARKER_SWITCH;
    LIKWID_MARKER_CLOSE;
    return 0;
}
