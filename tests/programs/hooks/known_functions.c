/* Functions of a known number of instructions: a loop of n is 2n + 1, and the return is 1 more. */
#include "../hooked.h"

OPAQUE void loop_16(void) { spin(16); }
OPAQUE void loop_1000(void) { spin(1000); }
OPAQUE void child(void) { spin(50); }

/* 6 instructions of its own on x86-64, and 7 on arm64. */
OPAQUE void parent(void) {
    child(), child(), child();
    __asm__ __volatile__("");
}

int main(void) {
    for (int i = 0; i < 12; ++i) loop_16(), loop_1000(), parent();
    return 0;
}
