/* Uses up the memory that perf lets a user lock, and then starts a thread. */
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "work.h"

static int map_event(size_t data_pages) {
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1};
    const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    CHECK(fd >= 0);
    const void* pages = mmap(NULL, (1 + data_pages) * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
    CHECK(pages != MAP_FAILED || errno == EPERM);
    close(fd);
    return pages != MAP_FAILED;
}

static void* worker(void* unused) {
    measure("past the limit", 7);
    return unused;
}

int main(void) {
    measure("within the limit", 3);
    for (int maps = 0; map_event(64); ++maps) CHECK(maps < 10000);
    while (map_event(0)) {
    }
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
    pthread_join(thread, NULL);
    return 0;
}
