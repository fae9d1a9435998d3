/* Prints the number of each signal it gets, and ends at SIGRTMAX. Stop signals keep their action. */
#include <signal.h>

#include "work.h"

int main(void) {
    sigset_t heard;
    sigfillset(&heard);
    sigdelset(&heard, SIGTSTP);
    sigdelset(&heard, SIGCONT);
    CHECK(sigprocmask(SIG_BLOCK, &heard, NULL) == 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d\n", getpid());
    for (int number; (number = sigwaitinfo(&heard, NULL)) != SIGRTMAX;) {
        if (number > 0) printf("%d\n", number);
    }
    return 0;
}
