/* Uses up the memory that perf lets a user lock, and then starts threads, while another maps pages. */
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

static void* marker(void* unused) {
    region_begin("while mapping");
    region_end("while mapping");
    return unused;
}

static int stop_mapping;

/* A page that is ours must stay, even if it lies where a refused mapping was meant to go. */
static void* mapper(void* unused) {
    enum { kKept = 256 };
    static char* kept[kKept];
    for (size_t i = 0; !__atomic_load_n(&stop_mapping, __ATOMIC_RELAXED); i = (i + 1) % kKept) {
        if (kept[i] != NULL) CHECK(*kept[i] == 1 && munmap(kept[i], 1) == 0);
        kept[i] = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *kept[i] = 1;
    }
    return unused;
}

int main(int argc, char** argv) {
    measure("within the limit", 3);
    for (int maps = 0; map_event(64); ++maps) CHECK(maps < 10000);
    while (map_event(0)) {
    }
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
    pthread_join(thread, NULL);

    const long threads = argument(argc, argv, 1);
    if (threads == 0) return 0;
    pthread_t mapping;
    CHECK(pthread_create(&mapping, NULL, mapper, NULL) == 0);
    for (long i = 0; i < threads; ++i) {
        CHECK(pthread_create(&thread, NULL, marker, NULL) == 0);
        pthread_join(thread, NULL);
    }
    __atomic_store_n(&stop_mapping, 1, __ATOMIC_RELAXED);
    pthread_join(mapping, NULL);
    return 0;
}
