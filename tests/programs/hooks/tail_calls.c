/* A chain of tail calls, then as many mutual ones as the argument says: they must take no stack. */
#include "../hooked.h"

OPAQUE long last(long value) { return touch(), value + 1; }
OPAQUE long second(long value) { return touch(), last(value * 2); }
OPAQUE long first(long value) { return touch(), second(value + 3); }

OPAQUE int is_odd(long number);
OPAQUE int is_even(long number) { return touch(), number == 0 ? 1 : is_odd(number - 1); }
OPAQUE int is_odd(long number) { return touch(), number == 0 ? 0 : is_even(number - 1); }

int main(int argc, char** argv) {
    printf("%d\n", is_even(argument(argc, argv, 1)));
    for (long i = 0; i < 3; ++i) printf("%ld\n", first(i));
    return 0;
}
