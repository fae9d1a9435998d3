/* Loops of known length, each on a line that a comment names. The argument chooses what surrounds them. */
#include <dlfcn.h>
#include <perfregion.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* 2 * n + 1 instructions, of which n are branches. */
#if defined(__x86_64__)
#define LOOP(n) __asm__ volatile("mov %0, %%ecx; 1: dec %%ecx; jnz 1b" : : "i"(n) : "rcx", "cc", "memory")
#else
#define LOOP(n) __asm__ volatile("mov x9, %0; 1: subs x9, x9, 1; b.ne 1b" : : "i"(n) : "x9", "cc", "memory")
#endif
#define KEPT __attribute__((noipa))

enum { LINES = 4096 };
static volatile char memory[LINES * 64];

KEPT void shared(void) {
    LOOP(100); /* shared */
    /* The return has a line of its own. */
}

static void nested(void) {
    for (int i = 0; i < 5; ++i) {
        region_begin("outer");
        LOOP(1000); /* outer */
        shared();
        region_begin("inner");
        for (int j = 0; j < 3; ++j) shared();
        region_end("inner");
        region_end_ops("outer", 2);
    }
    region_begin("walk");
    for (int i = 0; i < LINES; ++i) (void)memory[i * 64]; /* walk */
    region_end("walk");
}

KEPT void recurse(int depth) {
    region_begin("recursive");
    LOOP(50); /* recursive */
    if (depth != 0) recurse(depth - 1);
    region_end("recursive");
}

static void irregular(void) {
    recurse(3);
    for (int i = 0; i < 3; ++i) {
        region_begin("first");
        region_begin("crossing");
        region_end("first");
        LOOP(70); /* crossing */
        region_end("crossing");
    }
    uint64_t value = 0;
    region_begin("asking");
    region_last("first", "instructions", &value);
    region_end("asking");
}

/* Their first instructions are displaced: a branch in one, and a call in the other. */
KEPT int branching(int n) {
    if (n == 0) return 0;
    LOOP(10);
    return n;
}

KEPT int calling(int n) { return branching(n) + 1; }

KEPT void tick(void) { LOOP(5); }

static void functions(void) {
    region_begin("around");
    for (int i = 0; i < 10; ++i) calling(i % 2);
    region_end("around");
    for (int i = 0; i < 4; ++i) {
        tick();
        LOOP(200); /* lap */
    }
}

static void* in_thread(void* marked) {
    if (marked != NULL) region_begin("thread");
    LOOP(60000); /* thread */
    if (marked != NULL) region_end("thread");
    return NULL;
}

static void threads(void) {
    pthread_t started[3];
    for (int i = 0; i < 3; ++i) pthread_create(&started[i], NULL, in_thread, i == 0 ? NULL : started);
    for (int i = 0; i < 3; ++i) pthread_join(started[i], NULL);
}

KEPT void once(void) {
    region_begin("once");
    LOOP(300); /* once */
    region_end("once");
}

/* Four calls of once(), in three programs. */
static void processes(const char* program) {
    once();
    region_begin("forking");
    if (fork() == 0) {
        LOOP(400); /* child */
        once();
        execl("/nowhere", "nothing", NULL);
        once();
        execl(program, program, "once", NULL);
    }
    wait(NULL);
    region_end("forking");
}

static void libraries(char** paths) {
    for (; *paths != NULL; ++paths) {
        void* library = dlopen(*paths, RTLD_NOW);
        void (*function)(void) = (void (*)(void))dlsym(library, "shared");
        region_begin("loaded");
        function();
        region_end("loaded");
        dlclose(library);
    }
}

static void unfinished(const char* how) {
    once();
    region_begin("once");
    LOOP(500); /* unfinished */
    if (strcmp(how, "crash") == 0) raise(SIGSEGV);
    for (;;) usleep(10000);
}

int main(int argc, char** argv) {
    const char* what = argc > 1 ? argv[1] : "";
    if (strcmp(what, "nested") == 0) nested();
    if (strcmp(what, "irregular") == 0) irregular();
    if (strcmp(what, "functions") == 0) functions();
    if (strcmp(what, "threads") == 0) threads();
    if (strcmp(what, "once") == 0) once();
    if (strcmp(what, "processes") == 0) processes(argv[0]);
#ifndef STATIC
    if (strcmp(what, "libraries") == 0) libraries(argv + 2);
#else
    (void)libraries;
#endif
    if (strcmp(what, "crash") == 0 || strcmp(what, "sleep") == 0) unfinished(what);
    LOOP(600); /* main */
    return 0;
}
