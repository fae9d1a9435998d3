/* A timer's handler calls tick() 200 times, while the program is mostly on slow paths of ours. */
#include <signal.h>
#include <sys/time.h>

#include "../hooked.h"

enum { kTicks = 200 };
static volatile sig_atomic_t ticks;

OPAQUE void text(const char* letters) { sink = sink + *letters; }
OPAQUE void tick(void) { touch(); }

static void on_alarm(int number) {
    (void)number;
    if (ticks == kTicks) return;
    tick();
    text("handler");
    ticks = ticks + 1;
}

int main(void) {
    const struct itimerval often = {{0, 500}, {0, 500}};
    char no_literal[] = "marked";
    tick(); /* sets the thread up */
    signal(SIGALRM, on_alarm);
    CHECK(setitimer(ITIMER_REAL, &often, NULL) == 0);
    while (ticks != kTicks) {
        region_begin(no_literal);
        text("main");
        region_end(no_literal);
    }
    signal(SIGALRM, SIG_IGN);
    return 0;
}
