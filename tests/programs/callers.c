/* One region, reached from two functions, on two threads and in two processes. */
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>

#include "work.h"

#define NO_TAIL_CALL __asm__ __volatile__("")

NOINLINE void leaf(size_t units) {
    const struct work work = prepare(units);
    errno = EDOM;
    region_begin("leaf"); /* line: marker */
    perform(work);
    region_end("leaf");
    CHECK(errno == EDOM);
}

NOINLINE void light(void) {
    leaf(1); /* line: light */
    NO_TAIL_CALL;
}

INLINE void inlined(void) { leaf(3); /* line: inlined */ }

NOINLINE void heavy(void) {
    inlined(); /* line: heavy */
    NO_TAIL_CALL;
}

NOINLINE void* both(void* unused) {
    for (volatile int i = 0; i < 2; ++i) light();
    heavy();
    NO_TAIL_CALL;
    return unused;
}

int main(int argc, char** argv) {
    both(argv);
    if (argc == 1) return 0;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, both, NULL) == 0 && pthread_join(thread, NULL) == 0);
    if (fork() == 0) both(argv);
    wait(NULL);
    return 0;
}
