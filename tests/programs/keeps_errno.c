/* errno is 0 at the start of main, and survives every kind of marker. */
#include <errno.h>
#include <pthread.h>

#include "work.h"

static void* mark(void* name) {
    for (int call = 0; call < 12; ++call) {
        errno = EDOM;
        region_begin(name);
        CHECK(errno == EDOM);
        region_end(name);
        CHECK(errno == EDOM);
    }
    return NULL;
}

int main(void) {
    CHECK(errno == 0);
    mark("main");
    mark(NULL);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, mark, "thread") == 0);
    pthread_join(thread, NULL);
    closefrom(3);
    mark("closed");
    return 0;
}
