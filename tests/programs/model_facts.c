/* Prints what steppmu's clock, pages and counters show, as NAME VALUE lines. The argument says which. */
#include <errno.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <x86intrin.h>

#include "work.h"

typedef const volatile struct perf_event_mmap_page* Page;

static const uint64_t kOnSmallCores = 10ULL << 32;

static int open_event(uint32_t type, uint64_t config, int leader) {
    struct perf_event_attr attr = {.type = type,
                                   .size = sizeof attr,
                                   .config = config,
                                   .sample_period = type == PERF_TYPE_SOFTWARE,
                                   .exclude_kernel = 1,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED};
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
}

static Page map(int fd, size_t pages) {
    Page page = mmap(NULL, pages * 4096, PROT_READ, MAP_SHARED, fd, 0);
    CHECK(page != MAP_FAILED);
    return page;
}

static uint64_t nanoseconds(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

struct moment {
    uint64_t ticks, nanoseconds, enabled, lock;
};

NOINLINE struct moment now(int fd, Page page) {
    uint64_t reading[2];
    CHECK(syscall(SYS_read, fd, reading, sizeof reading) > 0);
    return (struct moment){__rdtsc(), nanoseconds(), reading[1], page->lock};
}

static void show(const char* name, struct moment from, struct moment to) {
    printf("%s.ticks %ld\n%s.ns %ld\n", name, to.ticks - from.ticks, name, to.nanoseconds - from.nanoseconds);
    printf("%s.enabled %ld\n%s.lock %ld\n", name, to.enabled - from.enabled, name, to.lock - from.lock);
}

static void show_clock(void) {
    const struct moment before = {__rdtsc(), nanoseconds(), 0, 0};
    const int fd = open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1);
    Page page = map(fd, 1);
    struct moment at[5];
    int word = 0;

    at[0] = now(fd, page);
    spin(10000);
    at[1] = now(fd, page);
    getppid();
    poll(NULL, 0, 0);
    syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL);
    at[2] = now(fd, page);
    usleep(100000);
    at[3] = now(fd, page);
    for (int i = 0; i < 1000; ++i) __rdpmc(0);
    at[4] = now(fd, page);
    munmap((void*)page, 4096);
    close(fd);
    const struct moment after = {__rdtsc(), nanoseconds(), 0, 0};

    show("start", before, at[0]);
    show("spin", at[0], at[1]);
    show("awake", at[1], at[2]);
    show("sleep", at[2], at[3]);
    show("rdpmc", at[3], at[4]);
    show("stop", at[4], after);
    show("real", before, after);
}

static void show_memory(void) {
    Page ring = map(open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, -1), 2);
    CHECK(open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1) >= 0);
    uint64_t word = 0;
    uint64_t recorded = 0;
    for (uint64_t bit = 1; bit <= 8; bit *= 2) {
        const struct work work = prepare(3);
        const uint64_t head = ring->data_head;
        perform(work);
        recorded = ring->data_head - head;
        __asm__ __volatile__("lock orq $0, %0; lock orq %1, %0" : "+m"(word) : "r"(bit) : "cc");
    }
    printf("faults %lu\nword %lu\n", recorded / 8, word);
}

static int group_size(uint64_t config) {
    const int leader = open_event(PERF_TYPE_HARDWARE, config, -1);
    int size = 1;
    while (open_event(PERF_TYPE_HARDWARE, config, leader) >= 0) ++size;
    CHECK(errno == EINVAL);
    return size;
}

/* Reads one counter for long enough to visit both core types. */
static void read_counter(int index) {
    map(open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1), 1);
    for (int i = 0; i < 1000; ++i) __rdpmc(index);
}

/* Opens raw events in one group until one is refused, and prints the index of each that was not. */
static void show_indexes(int argc, char** argv) {
    Page pages[16];
    int leader = -1;
    int size = 0;
    for (; size + 2 < argc && size < 16; ++size) {
        const int fd = open_event(PERF_TYPE_RAW, argument(argc, argv, size + 2), leader);
        if (fd < 0) break;
        if (size == 0) leader = fd;
        pages[size] = map(fd, 1);
    }
    for (int i = 0; i < size; ++i) printf("%u\n", pages[i]->index);
}

int main(int argc, char** argv) {
    CHECK(argc >= 2);
    if (strcmp(argv[1], "clock") == 0) show_clock();
    if (strcmp(argv[1], "memory") == 0) show_memory();
    if (strcmp(argv[1], "indexes") == 0) show_indexes(argc, argv);
    if (strcmp(argv[1], "rdpmc") == 0) read_counter((int)argument(argc, argv, 2));
    if (strcmp(argv[1], "groups") == 0) {
        printf("big %d\n", group_size(PERF_COUNT_HW_INSTRUCTIONS));
        printf("small %d\n", group_size(PERF_COUNT_HW_INSTRUCTIONS | kOnSmallCores));
    }
    if (strcmp(argv[1], "event") == 0) {
        const int fd = open_event(argument(argc, argv, 2), argument(argc, argv, 3), -1);
        CHECK(fd >= 0);
        Page page = map(fd, 1);
        uint64_t reading[2];
        CHECK(read(fd, reading, sizeof reading) > 0);
        printf("count %lu\nenabled %lu\nindex %u\n", reading[0], reading[1], page->index);
    }
    return 0;
}
