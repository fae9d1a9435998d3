/* Prints its id, and then calls regions for ever: a call of "work" is 1 unit, and of "empty" 3 operations. */
#include <signal.h>

#include "work.h"

int main(void) {
    signal(SIGINT, SIG_DFL); /* a background job inherits it ignored */
    alarm(100);
    for (long round = 0;; ++round) {
        measure("work", 1);
        for (int call = 0; call < 20; ++call) {
            region_begin("empty");
            region_end_ops("empty", 3);
        }
        if (round == 0) dprintf(STDOUT_FILENO, "%d\n", getpid());
    }
}
