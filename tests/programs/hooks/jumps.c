/* longjmp out of two hooked calls into a third, more often than any stack of calls has room for. */
#include <setjmp.h>

#include "../hooked.h"

static jmp_buf target;

OPAQUE void jumper(void) {
    touch();
    if (sink > 0) longjmp(target, 1);
}

OPAQUE void passer(void) { jumper(), touch(); }

OPAQUE long catcher(long round) {
    if (setjmp(target) == 0) passer();
    return round;
}

OPAQUE void after(void) { touch(); }

int main(void) {
    long sum = 0;
    for (long round = 0; round < 3000; ++round) sum += catcher(round);
    after();
    printf("%ld %ld\n", sum, sink);
    return 0;
}
