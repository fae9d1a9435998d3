/* Static, global and inlined functions, each called a number of times of its own. */
#include "../hooked.h"

INLINE long folded_away(long value) { return value * sink + 7; }

OPAQUE static long local_step(long value) { return touch(), value + 1; }
OPAQUE long step_one(long value) { return touch(), value * 3; }
OPAQUE long step_two(long value) { return touch(), folded_away(value); }

int main(void) {
    long value = 1;
    for (int i = 0; i < 3; ++i) value = local_step(value);
    for (int i = 0; i < 5; ++i) value = step_one(value);
    for (int i = 0; i < 7; ++i) value = step_two(value);
    printf("%ld\n", value);
    return 0;
}
