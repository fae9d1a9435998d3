/* Threads that end inside hooked calls, in C, where glibc jumps to each cleanup handler and to the start. */
#include <pthread.h>
#include <setjmp.h>

#include "../hooked.h"

OPAQUE void* exits(void* result) {
    perform(prepare(100));
    pthread_exit(result);
}

OPAQUE void* is_cancelled(void* result) {
    perform(prepare(200));
    pthread_cancel(pthread_self());
    pause();
    return result;
}

OPAQUE void* replaced(void* result) {
    touch();
    if (sink != 0) pthread_exit(result);
    return result;
}

OPAQUE void* tail_calls(void* result) {
    touch();
    return replaced(result);
}

OPAQUE void handler(void* unused) { sink = (long)unused + sink; }

OPAQUE void within(void) {
    touch();
    pthread_exit(NULL);
}

OPAQUE void* cleans_up(void* result) {
    pthread_cleanup_push(handler, NULL);
    within();
    pthread_cleanup_pop(0);
    return result;
}

static jmp_buf back;

OPAQUE void jumps(void) {
    touch();
    longjmp(back, 1);
}

static void* abandons(void* result) {
    if (setjmp(back) == 0) jumps();
    pthread_exit(result);
}

int main(void) {
    void* (*const bodies[])(void*) = {exits, is_cancelled, tail_calls, cleans_up, abandons};
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; ++i) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, bodies[i], NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    puts("done");
    pthread_exit(NULL);
}
