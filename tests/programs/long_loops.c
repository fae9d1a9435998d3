/* Two regions of about 2n instructions: in one every second is a branch, in the other every tenth. */
#include "work.h"

/* Exactly 10n instructions. */
INLINE void sparse(uint64_t n) {
#if defined(__x86_64__)
    __asm__ __volatile__("1: .rept 8\nnop\n.endr\ndecq %0\njnz 1b" : "+r"(n) : : "cc");
#else
    __asm__ __volatile__("1: .rept 8\nnop\n.endr\nsubs %0, %0, 1\nb.ne 1b" : "+r"(n) : : "cc");
#endif
}

int main(int argc, char** argv) {
    const uint64_t n = argument(argc, argv, 1);
    uint64_t fifth = n / 5;
    __asm__ __volatile__("" : "+r"(fifth));
    region_begin("dense");
    spin(n);
    region_end("dense");
    region_begin("sparse");
    sparse(fifth);
    region_end("sparse");
    return 0;
}
