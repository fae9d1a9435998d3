// Loops that are not there, or must not be probed. The test finds each line by its comment.
// clang-format off
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline, noclone))

int data[64];
volatile long sunk;

KEPT int unrolled(void) {
    int sum = 0;
    for (int i = 0; i < 3; ++i) sum += data[i]; /* unrolled */
    return sum;
}

KEPT void within_a_loop(int n) {
    for (int i = 0; i < n; ++i) {              /* around unrolled */
        for (int j = 0; j < 2; ++j) sunk += j; /* unrolled within */
        sunk ^= i;                             /* body */
    }
}

static inline void add_up(int n) {
    for (int i = 0; i < n; ++i) sunk += data[i]; /* partly unrolled */
}
KEPT void any_size(int n) { add_up(n); }
KEPT void fixed_size(void) { add_up(2); }

// The cases are at distances from a label, which no table of addresses shows.
KEPT void hidden_table(int n) {
    static const int distances[] = {0, &&second - &&first};
    for (int i = 0; i < n; ++i) { /* hidden table */
        goto*(&&first + distances[i & 1]);
    first:
        sunk += 1;
    second:
        sunk *= 3;
    }
}

KEPT void moves_the_stack(long n) {
    __asm__ __volatile__("mov %%rsp, %%rax; and $-256, %%rsp; 1: dec %0; jnz 1b; mov %%rax, %%rsp" : "+r"(n) : : "rax", "cc"); /* stack */
}

KEPT void lowers_the_stack(long n) {
    __asm__ __volatile__("sub $256, %%rsp; 1: dec %0; jnz 1b; add $256, %%rsp" : "+r"(n) : : "cc"); /* lowered */
}

KEPT void reads_return_address(int n) {
    for (int i = 0; i < n; ++i) sunk += __builtin_return_address(0) != NULL ? (long)strlen((char*)data) : 0; /* return address */
}

int main(int argc, char** argv) {
    (void)argv;
    data[1] = argc; /* no loop */
    within_a_loop(argc + 4);
    any_size(argc + 4);
    fixed_size();
    hidden_table(argc + 4);
    moves_the_stack(argc + 4);
    lowers_the_stack(argc + 4);
reads_return_address(argc + 4);
    printf("%d %ld\n", unrolled(), sunk);
    return 0;
}
