/* Prints the instructions that a warm begin and end cost, counted with a counter of the program's own.
 * -DPAPI_REGIONS takes PAPI's markers in place of perfregion's, and -DHOOKED_CALLS a call of `hooked`;
 * -DARGUMENT=VALUE gives that an argument. -DLOOP_RUNS takes a run of the loop in `looping`. */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef PAPI_REGIONS
#include <papi.h>
#define PAIR() (PAPI_hl_region_begin("pair"), PAPI_hl_region_end("pair"))
#elif defined(ARGUMENT)
__attribute__((noipa)) void hooked(long argument) {
    __asm__ __volatile__("movl $0, %%eax" : : "r"(argument) : "eax");
}
#define PAIR() hooked((long)(ARGUMENT))
#elif defined(HOOKED_CALLS)
/* With its call, 3 instructions. The first is long enough to patch. */
__attribute__((noinline)) void hooked(void) { __asm__ __volatile__("movl $0, %%eax" : : : "eax"); }
#define PAIR() hooked()
#elif defined(LOOP_RUNS)
__attribute__((noinline)) void looping(void) {
    __asm__ __volatile__("movl $2, %%eax; 1: decl %%eax; jnz 1b; movl $0, %%eax" : : : "eax", "cc");
}
#define PAIR() looping()
#else
#include <perfregion.h>
#define PAIR() (region_begin("pair"), region_end("pair"))
#endif

#define TEN_PAIRS() (PAIR(), PAIR(), PAIR(), PAIR(), PAIR(), PAIR(), PAIR(), PAIR(), PAIR(), PAIR())

/* The two differ by ten pairs and by nothing else. */
__attribute__((noinline)) static void ten_pairs(void) {
    TEN_PAIRS();
    __asm__ __volatile__("");
}

__attribute__((noinline)) static void twenty_pairs(void) {
    TEN_PAIRS(), TEN_PAIRS();
    __asm__ __volatile__("");
}

static int64_t count(int counter) {
    int64_t value = 0;
    if (read(counter, &value, sizeof value) != sizeof value) abort();
    return value;
}

__attribute__((noinline)) static int64_t instructions_of(void (*function)(void), int counter) {
    const int64_t before = count(counter);
    function();
    return count(counter) - before;
}

int main(void) {
    struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_HW_INSTRUCTIONS,
                                   .exclude_kernel = 1};
    twenty_pairs();
    const int counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (counter < 0) {
        perror("pair_cost: perf_event_open");
        return 1;
    }
    instructions_of(ten_pairs, counter);
    const int64_t extra = instructions_of(twenty_pairs, counter) - instructions_of(ten_pairs, counter);
    printf("%.1f\n", (double)extra / 10);
    return 0;
}
