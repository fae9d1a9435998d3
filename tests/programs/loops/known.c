// Loops whose counts are known. The test finds each by the comment on its line.
#include "../work.h"

#define KEPT __attribute__((noipa))

// 3 instructions a trip, and the loop's own branch.
KEPT void plain(long trips) {
    do { /* plain */
        __asm__ __volatile__("nop");
    } while (--trips != 0);
}

KEPT void leaf(void) { __asm__ __volatile__("movl $0, %%eax" : : : "eax"); }

// 5 a trip.
KEPT void calling(long trips) {
    do { /* calling */
        leaf();
    } while (--trips != 0);
}

// 21 for the inner loop, and 2 more a trip.
KEPT void nested(long trips) {
    do { /* outer */
        long left = 10;
        __asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(left) : : "cc"); /* inner */
    } while (--trips != 0);
}

// There is no room for a jump before this loop, or after it.
__asm__(
    ".text; .globl cramped; .type cramped, @function\n"
    "cramped: .cfi_startproc; nop; dec %rdi; jnz cramped; ret; .cfi_endproc; .size cramped, . - cramped\n"
    ".type neighbour, @function; neighbour: ret; .size neighbour, 1");
void cramped(long trips);

int main(int argc, char** argv) {
    CHECK(argc == 2);
    const long trips = atol(argv[1]);
    for (volatile int run = 0; run < 3; ++run) {
        region_begin("around");
        plain(trips);
        calling(trips);
        nested(trips);
        cramped(trips);
        region_end("around");
    }
    return 0;
}
