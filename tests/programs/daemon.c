/* Becomes a daemon, which measures again once the launcher has had time to go. */
#include <signal.h>

#include "work.h"

int main(void) {
    const pid_t launcher = getppid();
    measure("foreground", 3);
    CHECK(daemon(0, 1) == 0);
    measure("daemon", 7);
    for (int waits = 0; waits < 100 && kill(launcher, 0) == 0; ++waits) usleep(10000);
    measure("late", 5);
    return 0;
}
