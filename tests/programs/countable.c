/* Prints the kinds of event that this process may count, without asking perfregion. */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(uint32_t type, uint64_t config, int user_only) {
    struct perf_event_attr attr = {
        .type = type, .size = sizeof attr, .config = config, .exclude_kernel = user_only};
#if defined(__aarch64__)
    attr.config1 = 2; /* asks for user-space reads */
#endif
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

int main(void) {
    if (open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1) >= 0) puts("software");
    if (open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0) >= 0) puts("kernel");
    const int fd = open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 1);
    if (fd < 0) return 0;
    puts("hardware");
    const struct perf_event_mmap_page* page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
    const int hybrid = access("/sys/bus/event_source/devices/cpu_atom", F_OK) == 0;
    if (page != MAP_FAILED && page->cap_user_rdpmc && page->index && !hybrid) puts("rdpmc");
    return 0;
}
