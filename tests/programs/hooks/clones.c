/* GCC keeps only scale.constprop.0 and first_of.isra.0. */
#include "../hooked.h"

struct pair {
    long first, second;
};

NOINLINE long scale(long value, long factor) { return touch(), value * factor + value / factor; }
NOINLINE long first_of(const struct pair* pair) { return touch(), pair->first * sink; }

OPAQUE long use(const struct pair* pair) { return scale(first_of(pair), 7) + scale(pair->second, 7); }

int main(void) {
    for (long i = 0; i < 3; ++i) printf("%ld\n", use(&(struct pair){i, i + 1}));
    return 0;
}
