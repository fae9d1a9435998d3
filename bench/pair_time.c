/* Prints the nanoseconds of a pair of markers and of its peers, each as the best of several batches. They
 * take turns, so that all see the same machine. The arguments are the calls in a batch, and the batches. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <perfregion.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long calls;
static int group = -1;
static cpu_set_t allowed;

static void fail(const char* what) {
    perror(what);
    _exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The events that bench/time gives the markers, read in the same format. */
static void open_group(void) {
    const uint64_t events[] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_TASK_CLOCK};
    for (size_t i = 0; i < sizeof events / sizeof *events; ++i) {
        struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                       .size = sizeof attr,
                                       .config = events[i],
                                       .exclude_kernel = 1,
                                       .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                      PERF_FORMAT_TOTAL_TIME_RUNNING};
        const int counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);
        if (counter < 0) fail("pair_time: perf_event_open");
        if (i == 0) group = counter;
    }
}

static double pairs(void) {
    const double start = now();
    for (long i = 0; i < calls; ++i) {
        region_begin("pair");
        region_end("pair");
    }
    return now() - start;
}

static double reads(void) {
    uint64_t values[5];
    const double start = now();
    for (long i = 0; i < 2 * calls; ++i) {
        if (syscall(SYS_read, group, values, sizeof values) != sizeof values) fail("pair_time: read");
    }
    return now() - start;
}

static double fcntls(void) {
    const double start = now();
    for (long i = 0; i < 2 * calls; ++i) syscall(SYS_fcntl, group, F_GETSIG);
    return now() - start;
}

static inline uint64_t fenced_ticks(void) {
    uint64_t low = 0;
    uint64_t high = 0;
#if defined(__x86_64__)
    __asm__ __volatile__("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
#else
    __asm__ __volatile__("dsb ish; isb; mrs %0, cntvct_el0; isb" : "=r"(low) : : "memory");
#endif
    return high << 32 | low;
}

static double fenced(void) {
    const double start = now();
    for (long i = 0; i < 2 * calls; ++i) region_keep(fenced_ticks());
    return now() - start;
}

struct worker {
    pthread_t thread;
    pthread_barrier_t* ready;
    int place; /* among the allowed CPUs */
    double took;
};

static void pin_to(int place) {
    int cpu = 0;
    while (!CPU_ISSET(cpu, &allowed) || place-- > 0) ++cpu;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0) fail("pair_time: sched_setaffinity");
}

/* The batches on either side keep each thread busy for as long as the other is timed. */
static void* work(void* argument) {
    struct worker* worker = argument;
    pin_to(worker->place);
    pthread_barrier_wait(worker->ready);
    pairs();
    worker->took = pairs();
    pairs();
    return NULL;
}

/* The time of the slowest. */
static double in_threads(int count) {
    struct worker workers[2];
    pthread_barrier_t ready;
    pthread_barrier_init(&ready, NULL, count);
    for (int i = 0; i < count; ++i) {
        workers[i] = (struct worker){.ready = &ready, .place = i};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            fail("pair_time: pthread_create");
    }
    double slowest = 0;
    for (int i = 0; i < count; ++i) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].took > slowest) slowest = workers[i].took;
    }
    pthread_barrier_destroy(&ready);
    return slowest;
}

static double one_thread(void) { return in_threads(1); }
static double two_threads(void) { return in_threads(2); }

int main(int argc, char** argv) {
    struct {
        const char* name;
        double (*batch)(void);
        double best;
    } rows[] = {{"pair", pairs, 0},    {"reads", reads, 0},    {"fcntls", fcntls, 0},
                {"fenced", fenced, 0}, {"one", one_thread, 0}, {"two", two_threads, 0}};
    if (argc != 3 || !perfregion_library()) return fputs("pair_time: run bench/time\n", stderr), 2;
    calls = strtol(argv[1], NULL, 10);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) fail("pair_time: sched_getaffinity");
    const size_t count = sizeof rows / sizeof *rows - (CPU_COUNT(&allowed) < 2);
    pin_to(0);
    open_group();
    for (long batch = strtol(argv[2], NULL, 10); batch > 0; --batch) {
        for (size_t i = 0; i < count; ++i) {
            const double took = rows[i].batch();
            if (rows[i].best == 0 || took < rows[i].best) rows[i].best = took;
        }
    }
    for (size_t i = 0; i < count; ++i) printf("%s %.2f\n", rows[i].name, rows[i].best / (double)calls);
    return 0;
}
