/* Forks while other threads are unwinding: a child must not inherit the locks that they hold. */
#include <pthread.h>
#include <sys/wait.h>

#include "work.h"

static void* keep_measuring(void* unused) {
    for (;;) measure("busy", 1);
    return unused;
}

int main(void) {
    pthread_t thread;
    for (int i = 0; i < 2; ++i) CHECK(pthread_create(&thread, NULL, keep_measuring, NULL) == 0);
    for (int i = 0; i < 20; ++i) {
        if (fork() == 0) {
            measure("child", 1);
            _exit(0);
        }
        wait(NULL);
    }
    _exit(0);
}
