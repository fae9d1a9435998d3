/* With -fipa-ra, a caller keeps its values in the scratch registers that it knows the callee leaves alone. */
#include "../hooked.h"

#ifndef BYTES
#define BYTES 16
#endif
#ifdef __x86_64__
#define VECTOR "+v"
#else
#define VECTOR "+w"
#endif

typedef double vector __attribute__((vector_size(BYTES)));

#define EACH(apply)                                                                                     \
    apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) apply(8) apply(9) apply(10) \
        apply(11) apply(12)
#define DECLARE(n)                   \
    long word##n = seed * ((n) + 2); \
    vector lanes##n = (vector){0} + (double)(seed + (n));
#define HOLD(n) __asm__ __volatile__("" : "+r"(word##n), VECTOR(lanes##n));
#define ADD(n)               \
    sum = sum * 3 + word##n; \
    total = total * 2 + lanes##n;

NOINLINE void frugal(void) { touch(); }

OPAQUE void caller(long seed) {
    EACH(DECLARE)
    EACH(HOLD)
    frugal();
    EACH(HOLD)
    long sum = 0;
    vector total = {0};
    EACH(ADD)
    printf("%ld %a %a\n", sum, total[0], total[BYTES / sizeof(double) - 1]);
}

int main(void) {
    for (long seed = 1; seed <= 3; ++seed) caller(seed);
    return 0;
}
