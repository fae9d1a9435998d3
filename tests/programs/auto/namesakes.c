// Built twice, from two folders, into one program: two static functions and two loops, alike by name.
#include <stdio.h>

unsigned long first(unsigned long state);
unsigned long second(unsigned long state);

__attribute__((noipa)) static unsigned long stir(unsigned long state, long trips) {
    for (long i = 0; i < trips; ++i) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15;  // hot
    for (long i = 0; i < trips; ++i) state = (state ^ state >> 31) * 0xbf58476d1ce4e5b9;  // hot
    return state;
}

#ifdef FIRST
unsigned long first(unsigned long state) { return stir(state, 100000000) + 1; }
#else
unsigned long second(unsigned long state) { return stir(state, 10) + 1; }

int main(void) { printf("%lu\n", second(first(1))); }
#endif
