/* libsample.so: a function that it also calls directly, a tiny one, two versions of one, and an IFUNC. */
#include "../hooked.h"

OPAQUE long sample_inner(long value) { return touch(), value + 2; }
static long inner_directly(long value) __attribute__((alias("sample_inner")));

OPAQUE long sample_outer(long value) { return inner_directly(value) * 3; }

OPAQUE long sample_tiny(long value) { return value; }

OPAQUE long old_version(long value) { return touch(), value + 100; }
OPAQUE long new_version(long value) { return touch(), value + 200; }
__asm__(".symver old_version, sample_versioned@V1\n.symver new_version, sample_versioned@@V2");

OPAQUE static long implementation(long value) { return touch(), value + 1000; }
__attribute__((used)) static long (*resolve(void))(long) { return implementation; }
long sample_chosen(long value) __attribute__((ifunc("resolve")));
