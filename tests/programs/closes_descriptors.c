/* Closes every descriptor, inside a region, and gives the numbers to files of its own. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "work.h"

enum { kLimit = 256 }; /* the soft limit to run it with, under a hard limit of twice that */

static void take_every_number(void) {
    closefrom(3);
    for (int fd = 3; fd < kLimit; ++fd) {
        CHECK(memfd_create("own", 0) == fd);
        CHECK(pwrite(fd, "the program's own data, long enough to pass for the values of a group", 64, 0) ==
              64);
    }
    const struct rlimit room = {2UL * kLimit, 2UL * kLimit};
    CHECK(setrlimit(RLIMIT_NOFILE, &room) == 0);
}

static void check_untouched(void) {
    for (int fd = 3; fd < kLimit; ++fd) {
        struct stat file;
        char first = 0;
        CHECK(fstat(fd, &file) == 0 && file.st_size == 64 && lseek(fd, 0, SEEK_CUR) == 0);
        CHECK(pread(fd, &first, 1, 0) == 1 && first == 't');
    }
}

/* On a thread, so that the library's clean-up has run before the check. */
static void* worker(void* unused) {
    measure("before", 3);
    const struct work work = prepare(50);
    region_begin("during");
    perform(work);
    take_every_number();
    region_end("during");
    for (int call = 0; call < 3; ++call) measure("after", 5);
    return unused;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
    pthread_join(thread, NULL);
    measure("other thread", 4);
    check_untouched();
    return 0;
}
