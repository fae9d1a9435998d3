/* Divides CPU time between threads that reach a marker and threads that do not.
 *
 * usage: other_threads MAIN WORKERS WORKER MARKED ENDING
 *
 * The first thread works for MAIN ms, and each of WORKERS threads for WORKER ms. MARKED has an `m` if the
 * first thread reaches a marker, and a `w` if the workers do, after their work. ENDING is one of:
 *   return   the workers have ended
 *   linger   they are still there at exit
 *   _exit, _Exit
 *   fork     it all happens in a child
 *   wait     says "waiting" and reads its input
 */
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "work.h"

static long worker_ms;
static int workers_are_marked;
static int workers_linger;
static sem_t worked;

static long cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void work_for(long ms) {
    if (ms == 0) return;
    const long end = cpu_microseconds() + ms * 1000;
    while (cpu_microseconds() < end) spin(100);
}

static void* worker(void* unused) {
    work_for(worker_ms);
    if (workers_are_marked) {
        region_begin("worker");
        region_end("worker");
    }
    sem_post(&worked);
    while (workers_linger) pause();
    return unused;
}

static void run_workers(long count) {
    for (long i = 0; i < count; ++i) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
        CHECK(sem_wait(&worked) == 0);
        if (!workers_linger) pthread_join(thread, NULL);
    }
}

int main(int argc, char** argv) {
    CHECK(argc == 6);
    const char* ending = argv[5];
    const int is_marked = strchr(argv[4], 'm') != NULL;
    worker_ms = argument(argc, argv, 3);
    workers_are_marked = strchr(argv[4], 'w') != NULL;
    workers_linger = strcmp(ending, "linger") == 0;
    sem_init(&worked, 0, 0);
    if (strcmp(ending, "fork") == 0 && fork() != 0) return wait(NULL) < 0;

    if (is_marked) region_begin("main");
    work_for(argument(argc, argv, 1));
    run_workers(argument(argc, argv, 2));
    if (is_marked) region_end("main");

    if (strcmp(ending, "_exit") == 0) _exit(0);
    if (strcmp(ending, "_Exit") == 0) _Exit(0);
    if (strcmp(ending, "wait") == 0) {
        puts("waiting");
        fflush(stdout);
        getchar();
    }
    return 0;
}
