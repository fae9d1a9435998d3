/* Every way to pass a scalar or a structure. Each is called twice: the first call takes the slow path. */
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <stdarg.h>

#include "../hooked.h"

struct words {
    long a, b;
};
struct reals {
    double a, b;
};
struct large {
    long parts[9];
};

OPAQUE long pass_integers(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + 23 * i + 29 * j;
}
OPAQUE double pass_doubles(double a, double b, double c, double d, double e, double f, double g, double h,
                           double i) {
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + 23 * i;
}
OPAQUE long double pass_extended(long double a, long double b) { return a / b; }
OPAQUE long double complex pass_complex(long double a) { return a / 3 + a / 7 * I; }
OPAQUE struct words pass_words(long a) { return touch(), (struct words){a + 1, a + 2}; }
OPAQUE struct reals pass_reals(double a) { return (struct reals){a / 3, a / 7}; }
OPAQUE struct large pass_large(struct large large) { return large.parts[8] += large.parts[0], large; }

OPAQUE double pass_varargs(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count-- > 0) {
        sum = sum * 2 + va_arg(list, double);
        sum += va_arg(list, int);
    }
    va_end(list);
    return sum;
}

OPAQUE int pass_errno(int next) {
    const int found = errno;
    errno = next;
    return found;
}

int main(void) {
    for (int i = 1; i <= 2; ++i) {
        errno = 1000 + i;
        feclearexcept(FE_ALL_EXCEPT);
        const int found = pass_errno(2000 + i);
        CHECK(found == 1000 + i && errno == 2000 + i && fetestexcept(FE_ALL_EXCEPT) == 0);
        printf("%ld\n", pass_integers(i, 2, 3, 4, 5, 6, 7, 8, 9, 10));
        printf("%a\n", pass_doubles(i, .2, .3, .4, .5, .6, .7, .8, .9));
        printf("%La\n", pass_extended(i, 3));
        const long double complex number = pass_complex(i);
        const struct words words = pass_words(i);
        const struct reals reals = pass_reals(i);
        printf("%La %La %ld %ld %a %a\n", creall(number), cimagl(number), words.a, words.b, reals.a, reals.b);
        printf("%ld\n", pass_large((struct large){{i, 2, 3, 4, 5, 6, 7, 8, 9}}).parts[8]);
        printf("%a\n", pass_varargs(9, .1, i, .2, 2, .3, 3, .4, 4, .5, 5, .6, 6, .7, 7, .8, 8, .9, 9));
    }
    return 0;
}
