// Runs of 16 trips, in which each instruction waits for the one before. So the code around them runs in their
// shadow, and gets no samples. `batch` is called kRounds times.
#include <stdio.h>
#include <string.h>

enum { kRounds = 40, kStrings = 250000, kLength = 16 };

static char strings[kStrings][kLength + 1];

__attribute__((noipa)) static unsigned long counted(unsigned long state, long trips) {
    for (long i = 0; i < trips; ++i) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15;
    return state;
}

__attribute__((noipa)) static unsigned long hash(unsigned long state, const char* text) {
    while (*text != 0) state = (state ^ (unsigned char)*text++) * 0x100000001b3;
    return state;
}

__attribute__((noipa)) static unsigned long batch(unsigned long state, int is_counted) {
    for (long i = 0; i < kStrings; ++i)
        state = is_counted ? counted(state, kLength) : hash(state, strings[i]);
    return state;
}

int main(int argc, char** argv) {
    for (long i = 0; i < kStrings; ++i) memset(strings[i], 'a', kLength);
    unsigned long state = 1;
    for (int round = 0; round < kRounds; ++round)
        state = batch(state, strcmp(argv[argc - 1], "counted") == 0);
    printf("%lu\n", state);
    return 0;
}
