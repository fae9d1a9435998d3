/* Work in known functions and regions, for --hot. The first argument names a scene. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "work.h"

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

APART void first(struct work work) { perform(work); }
APART void second(struct work work) { perform(work); }
APART void third(struct work work) { perform(work); }
APART void shared(uint64_t steps) { spin(steps); }
APART void unmarked(uint64_t steps) { spin(steps); }

static long amount;

static void touch(void (*function)(struct work), size_t units) {
    const struct work work = prepare(units);
    function(work);
    munmap(work.first, units * kStride);
}

static void touch_in(const char* region, void (*function)(struct work), size_t units) {
    region_begin(region);
    touch(function, units);
    region_end(region);
}

static void spend(void (*function)(uint64_t), long milliseconds) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    const long end = now.tv_sec * 1000000 + now.tv_nsec / 1000 + milliseconds * 1000;
    while (now.tv_sec * 1000000 + now.tv_nsec / 1000 < end) {
        function(1000000);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    }
}

static void nested(void) {
    for (long call = 0; call < amount; ++call) {
        region_begin("outer");
        touch(first, 1);
        touch_in("inner", first, 3);
        touch(second, 2);
        region_end("outer");
        touch(third, 1);
    }
}

static void hooked(void) {
    for (long call = 0; call < amount; ++call) {
        touch(first, 3);
        touch(second, 1);
    }
}

static void* marked_thread(void* unused) {
    touch_in("thread", first, 50);
    return unused;
}

static void* unmarked_thread(void* unused) {
    touch(second, 70);
    return unused;
}

static void in_threads(void* (*function)(void*), int count) {
    pthread_t threads[count];
    for (int i = 0; i < count; ++i) CHECK(pthread_create(&threads[i], NULL, function, NULL) == 0);
    for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

static void family(char* self) {
    touch_in("parent", first, 10);
    in_threads(marked_thread, 4);
    in_threads(unmarked_thread, 2);
    if (fork() == 0) {
        touch_in("child", third, 30);
        _exit(0);
    }
    if (fork() == 0) {
        touch_in("before exec", third, 20);
        execv(self, (char*[]){self, "nested", "5", NULL});
    }
    while (wait(NULL) > 0) continue;
}

static void use_plugin(const char* path, const char* name, size_t units) {
    void* library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    void (*function)(size_t) = (void (*)(size_t))dlsym(library, name);
    region_begin("plugin");
    function(units);
    region_end("plugin");
    dlclose(library);
}

static void three_to_one(long calls, uint64_t steps) {
    for (long call = 0; call < calls; ++call) {
        region_begin("three");
        shared(3 * steps);
        region_end("three");
        region_begin("one");
        shared(steps);
        region_end("one");
    }
}

static void* unmarked_spinner(void* unused) {
    spend(unmarked, amount);
    return unused;
}

static void late_thread(void) {
    region_begin("early");
    spend(shared, amount);
    region_end("early");
    in_threads(unmarked_spinner, 1);
}

static void wait_for_a_line(void) {
    puts("ready");
    fflush(stdout);
    getchar();
}

/* Goes on once its launcher has ended, and says when it has ended itself by closing its output. */
static void outlive(void) {
    int ready[2];
    CHECK(pipe(ready) == 0);
    if (fork() != 0) {
        CHECK(read(ready[0], ready, 1) == 1);
        return;
    }
    touch_in("before", first, 10);
    CHECK(write(ready[1], "", 1) == 1);
    wait_for_a_line();
    touch_in("after", second, 20);
}

static volatile sig_atomic_t handled;

static void mark_in_handler(int signal) {
    (void)signal;
    touch_in("handler", third, 1);
    touch(second, 1);
    ++handled;
}

static void interrupted_markers(void) {
    timer_t timer;
    const struct itimerspec often = {{0, 200000}, {0, 200000}};
    signal(SIGALRM, mark_in_handler);
    region_begin("all");
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0 && timer_settime(timer, 0, &often, NULL) == 0);
    while (handled < amount) three_to_one(100, 1);
    timer_delete(timer);
    region_end("all");
}

static void undisturbed(void) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    const int lowest = dup(0);
    close(lowest);
    for (int round = 0; round < 20; ++round) {
        region_begin("sleep");
        spend(shared, 1);
        CHECK(usleep(500) == 0);
        region_end("sleep");
    }
    CHECK(dup(0) == lowest);
    CHECK(sigpending(&signals) == 0 && sigisemptyset(&signals));
    CHECK(wait(NULL) < 0 && errno == ECHILD);
}

int main(int argc, char** argv) {
    CHECK(argc > 1);
    const char* scene = argv[1];
    amount = argc > 2 ? argument(argc, argv, 2) : 0;
    if (strcmp(scene, "nested") == 0) nested();
    if (strcmp(scene, "hooked") == 0) hooked();
    if (strcmp(scene, "family") == 0) family(argv[0]);
    if (strcmp(scene, "three-to-one") == 0) three_to_one(amount, argument(argc, argv, 3));
    if (strcmp(scene, "late-thread") == 0) late_thread();
    if (strcmp(scene, "outlive") == 0) outlive();
    if (strcmp(scene, "signals") == 0) interrupted_markers();
    if (strcmp(scene, "undisturbed") == 0) undisturbed();
    if (strcmp(scene, "plugins") == 0) {
        use_plugin(argv[2], "of_one_plugin", 40);
        use_plugin(argv[3], "of_another_plugin", 60);
    }
    if (strcmp(scene, "long") == 0) {
        region_begin("long");
        for (long done = 0; done < amount; done += 100) {
            touch(first, 100);
            usleep(100);
        }
        region_end("long");
    }
    if (strcmp(scene, "waits") == 0) {
        touch_in("done", first, 25);
        region_begin("open");
        touch(second, 15);
        wait_for_a_line();
        touch(second, 5);
        if (amount != 0) raise((int)amount);
        region_end("open");
    }
    return 0;
}
