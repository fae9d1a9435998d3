/* Counts its own work with perf events, and prints a checksum and the counts. The argument says which
 * events: "hardware" or "software". */
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "work.h"

enum { kItems = 30 };

static int open_event(uint32_t type, uint64_t config, int leader) {
    struct perf_event_attr attr = {.type = type,
                                   .size = sizeof attr,
                                   .config = config,
                                   .disabled = leader < 0,
                                   .exclude_kernel = 1,
                                   .read_format = PERF_FORMAT_GROUP};
    const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
    CHECK(fd >= 0);
    return fd;
}

static int compare(const void* a, const void* b) { return strcmp(a, b); }

/* Goes through libc, for a wide mix of instructions. */
static uint64_t sort_and_hash(void) {
    static char items[kItems][32];
    uint64_t state = 1;
    for (int i = 0; i < kItems; ++i) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        snprintf(items[i], sizeof items[i], "%hd %x %.2f", (short)(state >> 40), (unsigned)state, i / 7.0);
    }
    qsort(items, kItems, sizeof items[0], compare);
    for (int i = 0; i < kItems; ++i)
        state = (state << 7 | state >> 57) ^ (uint64_t)(strtol(items[i], NULL, 10) / 3);
    return state;
}

int main(int argc, char** argv) {
    CHECK(argc == 2);
    const int leader = open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, -1);
    if (strcmp(argv[1], "hardware") == 0) {
        open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, leader);
        open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, leader);
        open_event(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D, leader);
    }
    const struct work work = prepare(64);
    uint64_t checksum = sort_and_hash();

    region_begin("counted twice");
    CHECK(ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0);
    perform(work);
    if (strcmp(argv[1], "hardware") == 0) checksum += sort_and_hash();
    CHECK(ioctl(leader, PERF_EVENT_IOC_DISABLE, 0) == 0);
    region_end("counted twice");

    uint64_t group[5] = {0};
    CHECK(read(leader, group, sizeof group) > 0);
    printf("%lu %lu %lu %lu %lu\n", checksum, group[1], group[2], group[3], group[4]);
    return 0;
}
