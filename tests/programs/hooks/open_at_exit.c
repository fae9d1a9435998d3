/* Exits inside hooked functions while another thread is blocked in one. An argument names a function that is
 * first left by longjmp. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOOKED __attribute__((noipa))

static sem_t is_blocked;
static jmp_buf back;
static volatile int effect;

HOOKED void blocks(void) {
    effect = 1;
    sem_post(&is_blocked);
    while (effect != 0) pause();
}

HOOKED void jumps(void) {
    effect = 2;
    longjmp(back, 1);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
HOOKED void exits(int depth) {
    if (depth == 0) exit(0);
    if (effect != 0) exits(depth - 1);
    effect = 3;
}

static void* worker(void* unused) {
    blocks();
    return unused;
}

int main(int argc, char** argv) {
    pthread_t thread;
    sem_init(&is_blocked, 0, 0);
    pthread_create(&thread, NULL, worker, NULL);
    sem_wait(&is_blocked);
    if (argc > 1 && strcmp(argv[1], "jumps") == 0) {
        if (setjmp(back) == 0) jumps();
    }
    exits(2);
    return 1;
}
