/* Integers among arguments of other kinds. The last integer of each call is 77. */
#include <stdarg.h>

#include "../hooked.h"

#define EIGHT(type, name)                                                                             \
    type name##1, type name##2, type name##3, type name##4, type name##5, type name##6, type name##7, \
        type name##8
#define ONES 1, 1, 1, 1, 1, 1, 1, 1

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct large {
    long words[3];
};

OPAQUE void after_long_double(long double x, EIGHT(int, n), int last) { touch(); }
OPAQUE void after_nine_doubles(EIGHT(double, x), double x9, EIGHT(int, n), int last) { touch(); }
OPAQUE void after_complex(EIGHT(int, n), _Complex double z, int last) { touch(); }
OPAQUE void before_long_double(EIGHT(int, n), int last, long double x) { touch(); }
OPAQUE void after_padding(EIGHT(int, n), int n9, long double x, int last) { touch(); }
OPAQUE void after_structure(struct large copy, EIGHT(int, n), int last) { touch(); }
OPAQUE void one_integer(double x, int last) { touch(); }

OPAQUE void variadic(int first, ...) {
    va_list rest;
    va_start(rest, first);
    sink = va_arg(rest, int);
    va_end(rest);
}

int main(void) {
    const struct large large = {{1, 1, 1}};
    after_long_double(1, ONES, 77);
    after_nine_doubles(ONES, 1, ONES, 77);
    after_complex(ONES, 1, 77);
    before_long_double(ONES, 77, 1);
    after_padding(ONES, 1, 1, 77);
    after_structure(large, ONES, 77);
    one_integer(1, 77);
    variadic(1, 77);
    return 0;
}
