// All its time is in three loops that are inlined into main. Each runs kRounds times.
#include <stdio.h>
#include <stdlib.h>

enum { kRounds = 40 };

static inline unsigned long mix(unsigned long state, long trips) {
    for (long i = 0; i < trips; ++i) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15;  // hot
    return state;
}

static inline unsigned long divide(unsigned long state, long trips) {
    for (long i = 1; i < trips; ++i) state += state / (unsigned long)(i | 1024);  // hot
    return state;
}

static inline unsigned long shuffle(unsigned long state, long trips) {
    for (long i = 0; i < trips; ++i) {  // hot
        state ^= state << 13;
        state ^= state >> 7;
    }
    return state;
}

int main(int argc, char** argv) {
    const long trips = argc > 1 ? atol(argv[1]) : 2000000;
    unsigned long state = 88172645463325252;
    for (int round = 0; round < kRounds; ++round)
        state = shuffle(divide(mix(state, trips), trips / 2), trips);
    printf("%lu\n", state);
    return 0;
}
