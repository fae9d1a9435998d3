/* For --all-threads: team SCENARIO UNITS. In each scenario, the region "team" is around UNITS of work on each
 * of four other threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "work.h"

enum { kWorkers = 4 };

static size_t units;
static pthread_t workers[kWorkers];
static pthread_barrier_t barrier;
static atomic_int finished;

static void start_workers(void* (*routine)(void*)) {
    pthread_barrier_init(&barrier, NULL, kWorkers + 1);
    for (int i = 0; i < kWorkers; ++i) CHECK(pthread_create(&workers[i], NULL, routine, NULL) == 0);
}

static void join_workers(void) {
    for (int i = 0; i < kWorkers; ++i) pthread_join(workers[i], NULL);
}

static void meet(void) { pthread_barrier_wait(&barrier); }

static void* work_at_once(void* unused) {
    perform(prepare(units));
    ++finished;
    return unused;
}

static void* work_when_told(void* unused) {
    const struct work work = prepare(units);
    meet();
    meet();
    perform(work);
    ++finished;
    meet();
    meet();
    return unused;
}

static void* work_in_region(void* unused) {
    meet();
    region_begin("worker");
    meet();
    perform(prepare(units));
    region_end("worker");
    return unused;
}

static void* sleep_often(void* unused) {
    for (size_t i = 0; i < units; ++i) usleep(1000);
    return unused;
}

static void* work_for_ever(void* unused) {
    meet();
    for (;;) {
        const struct work work = prepare(16);
        perform(work);
        munmap(work.first, work.end - work.first);
    }
    return unused;
}

static void around_new_threads(void* (*routine)(void*)) {
    region_begin("team");
    start_workers(routine);
    join_workers();
    region_end("team");
}

static void around_pool(void (*meanwhile)(void)) {
    meet();
    region_begin("team");
    meet();
    if (meanwhile != NULL) meanwhile();
    meet();
    region_end("team");
    meet();
    join_workers();
}

/* A name that is no literal takes the slow path. */
static void mark_until_finished(void) {
    char name[] = "inner";
    while (finished < kWorkers) {
        region_begin(name);
        region_end(name);
    }
}

static int in_child(void) {
    const pid_t child = fork();
    if (child != 0) CHECK(waitpid(child, NULL, 0) == child);
    return child == 0;
}

static void fork_a_worker(void) {
    if (!in_child()) return;
    perform(prepare(units));
    _exit(0);
}

static void* mark_alone(void* unused) {
    measure("turn", units);
    return unused;
}

static void* work_a_little(void* unused) {
    perform(prepare(1));
    return unused;
}

static void* start_threads_that_end(void* unused) {
    for (size_t i = 0; i < units; ++i) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work_a_little, NULL) == 0);
        pthread_join(thread, NULL);
    }
    ++finished;
    return unused;
}

static void* sleep_for_ever(void* unused) {
    for (;;) pause();
    return unused;
}

/* The markers are calibrated before the threads exist. */
static void mark_among_sleepers(void) {
    measure("first", 1);
    for (size_t i = 0; i < units; ++i) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, sleep_for_ever, NULL) == 0);
    }
    usleep(100000);
    char slow[] = "slow";
    for (int i = 0; i < 100; ++i) {
        region_begin("outer");
        region_begin("fast");
        region_end("fast");
        region_begin(slow);
        region_end(slow);
        region_end("outer");
    }
}

static int is(const char* scenario, const char* name) { return strcmp(scenario, name) == 0; }

#ifdef LIBRARY
/* As OpenBLAS does. */
__attribute__((constructor)) static void start_pool(void) {
    units = LIBRARY;
    start_workers(work_when_told);
}

void use_pool(void) { around_pool(NULL); }
#define main unused_main
#endif

int main(int argc, char** argv) {
    units = (size_t)argument(argc, argv, 2);
    const char* scenario = argv[1];
    if (is(scenario, "new")) {
        around_new_threads(work_at_once);
    } else if (is(scenario, "pool")) {
        start_workers(work_when_told);
        around_pool(NULL);
    } else if (is(scenario, "pool-of-child")) {
        if (!in_child()) return 0;
        start_workers(work_when_told);
        around_pool(NULL);
    } else if (is(scenario, "closes")) {
        start_workers(work_when_told);
        measure("before", 1);
        for (int fd = 3; fd < 65536; ++fd) close(fd);
        around_pool(NULL);
    } else if (is(scenario, "marks")) {
        start_workers(work_when_told);
        around_pool(mark_until_finished);
    } else if (is(scenario, "forks")) {
        start_workers(work_when_told);
        around_pool(fork_a_worker);
    } else if (is(scenario, "churn")) {
        region_begin("team");
        start_workers(start_threads_that_end);
        mark_until_finished();
        join_workers();
        region_end("team");
    } else if (is(scenario, "sleeps")) {
        around_new_threads(sleep_often);
    } else if (is(scenario, "crowd")) {
        mark_among_sleepers();
    } else if (is(scenario, "overlap")) {
        region_begin("team");
        start_workers(work_in_region);
        meet();
        meet();
        join_workers();
        region_end("team");
    } else if (is(scenario, "turns")) {
        for (int i = 0; i < kWorkers; ++i) {
            CHECK(pthread_create(&workers[i], NULL, mark_alone, NULL) == 0);
            pthread_join(workers[i], NULL);
        }
    } else {
        CHECK(is(scenario, "busy"));
        start_workers(work_for_ever);
        meet();
        measure("first", units);
    }
    return 0;
}
