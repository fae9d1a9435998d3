/* 177 calls of a function that branches, and 10,001 of one that only goes deeper. */
#include "../hooked.h"

OPAQUE long fibonacci(long n) {
    const long result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    return touch(), result;
}

OPAQUE long descend(long depth) {
    const long result = depth == 0 ? 0 : descend(depth - 1) + 1;
    return touch(), result;
}

int main(void) {
    printf("%ld\n", fibonacci(10));
    printf("%ld\n", descend(10000));
    return 0;
}
