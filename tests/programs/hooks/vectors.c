/* Eight vectors of BYTES bytes in, and one out. */
#include "../hooked.h"

#ifndef BYTES
#define BYTES 16
#endif

typedef double vector __attribute__((vector_size(BYTES)));
enum { kLanes = BYTES / sizeof(double) };

OPAQUE vector blend(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h) {
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h;
}

int main(void) {
    for (int round = 0; round < 3; ++round) {
        vector v[8];
        for (int i = 0; i < 8 * kLanes; ++i) v[i / kLanes][i % kLanes] = 1.0 / (i + round + 1);
        const vector result = blend(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]);
        for (int lane = 0; lane < kLanes; ++lane) printf("%a\n", result[lane]);
    }
    return 0;
}
