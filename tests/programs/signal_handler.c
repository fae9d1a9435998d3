/* A handler with a region of its own interrupts the markers of a loop, until it has run n times. A second
 * argument starts a timer to send the signals. Prints the calls of the loop and of the handler. */
#include <signal.h>
#include <time.h>

#include "work.h"

static volatile sig_atomic_t handled;

static void handler(int number) {
    (void)number;
    measure("handler", 1);
    handled = handled + 1;
}

NOINLINE void loop(void) {
    region_begin("loop");
    spin(16);
    region_end("loop");
}

int main(int argc, char** argv) {
    const long wanted = argument(argc, argv, 1);
    measure("first", 1);
    signal(SIGUSR1, handler);
    if (argc > 2) {
        struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
        const struct itimerspec period = {{0, 200000}, {0, 200000}};
        timer_t timer;
        CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
              timer_settime(timer, 0, &period, NULL) == 0);
    }
    long calls = 0;
    for (; handled < wanted || calls < 3; ++calls) loop();
    signal(SIGUSR1, SIG_IGN);
    printf("%ld %d\n", calls, handled);
    return 0;
}
