/* Calls each function of libsample.so, and one of its own with a like name. */
#include "../hooked.h"

long sample_inner(long), sample_outer(long), sample_tiny(long), sample_chosen(long);
long sample_versioned(long), first_version(long);
__asm__(".symver first_version, sample_versioned@V1");

OPAQUE long sample_of_the_program(long value) { return touch(), value + 5; }

int main(void) {
    long sum = sample_of_the_program(0);
    for (int i = 0; i < 2; ++i) sum += sample_inner(i);
    for (int i = 0; i < 3; ++i) sum += sample_outer(i);
    for (int i = 0; i < 4; ++i) sum += sample_tiny(i);
    for (int i = 0; i < 5; ++i) sum += sample_versioned(i);
    for (int i = 0; i < 6; ++i) sum += first_version(i);
    for (int i = 0; i < 7; ++i) sum += sample_chosen(i);
    printf("%ld\n", sum);
    return 0;
}
