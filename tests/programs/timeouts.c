/* A timer's handler leaves a loop of markers by siglongjmp, often from inside a marker. */
#include <setjmp.h>
#include <signal.h>

#include "work.h"

static sigjmp_buf timeout;

static void on_alarm(int number) {
    (void)number;
    siglongjmp(timeout, 1);
}

int main(void) {
    measure("first", 1);
    signal(SIGALRM, on_alarm);
    for (volatile int i = 0; i < 30; i = i + 1) {
        if (sigsetjmp(timeout, 1)) continue;
        ualarm(2000, 0);
        for (;;) region_begin("loop"), region_end("loop");
    }
    for (int i = 0; i < 100; ++i) measure("later", 1);
    return 0;
}
