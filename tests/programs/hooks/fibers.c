/* Two fibers that switch to each other from inside hooked calls, which so return out of order. */
#include <ucontext.h>

#include "../hooked.h"

static ucontext_t home, fibers[2];
static char stacks[2][1 << 18];

OPAQUE long ping(long value) { return swapcontext(&fibers[0], &fibers[1]), value + 10; }
OPAQUE long pong(long value) { return swapcontext(&fibers[1], &fibers[0]), value + 20; }
OPAQUE void after(void) { touch(); }

static void pinger(void) {
    for (long i = 0; i < 3; ++i) printf("%ld\n", ping(i));
}

static void ponger(void) {
    for (long i = 0; i < 3; ++i) printf("%ld\n", pong(i));
}

static void make_fiber(int index, void (*body)(void), ucontext_t* next) {
    CHECK(getcontext(&fibers[index]) == 0);
    fibers[index].uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = sizeof stacks[index]};
    fibers[index].uc_link = next;
    makecontext(&fibers[index], body, 0);
}

int main(void) {
    make_fiber(0, pinger, &fibers[1]);
    make_fiber(1, ponger, &home);
    CHECK(swapcontext(&home, &fibers[0]) == 0);
    after();
    return 0;
}
