/* Loops whose counts on steppmu are known in advance: pipeline slots|flops ROUNDS */
#include <string.h>

#include "work.h"

#define LOOP(name, body, ...)                                          \
    NOINLINE void name(uint64_t rounds) {                              \
        void* self = &self;                                            \
        void* at = self;                                               \
        region_begin(#name);                                           \
        __asm__ __volatile__("1:\n" body "\ndec %0\njnz 1b"            \
                             : "+r"(rounds), "+r"(at)                  \
                             : "r"(&self)                              \
                             : "cc", "memory", "rax", "xmm0", "xmm1"); \
        region_end(#name);                                             \
    }

#define ADD "add %0, %%rax\n"
#define JUMP "jmp 2f\nnop\n2:\n"
#define MISS "mov (%1), %1\n"
#define MISPREDICT "test $1, %0\njz 2f\nnop\n2:\n"

LOOP(adds, ADD ADD ADD ADD ADD ADD ADD JUMP)
LOOP(guesses, MISPREDICT)
LOOP(jumps, JUMP JUMP JUMP JUMP)
LOOP(misses, MISS JUMP)

/* 1 + 1 scalar FLOPs and 2 + 4 packed ones, and then two instructions that are no arithmetic. */
LOOP(sse,
     "addsd %%xmm0, %%xmm1\nsqrtss %%xmm0, %%xmm1\nmulpd %%xmm0, %%xmm1\ndivps %%xmm0, %%xmm1\n"
     "xorps %%xmm1, %%xmm1\npaddd %%xmm1, %%xmm1")

/* 2 scalar FLOPs and 4 + 16 packed ones. */
LOOP(
    avx,
    "vfmadd231sd %%xmm0, %%xmm0, %%xmm1\nvsubpd %%ymm0, %%ymm0, %%ymm1\nvfnmadd132ps %%ymm0, %%ymm0, %%ymm1\n"
    "vzeroupper")

int main(int argc, char** argv) {
    const uint64_t rounds = argument(argc, argv, 2);
    if (strcmp(argv[1], "flops") == 0) {
        sse(rounds);
        avx(rounds);
        return 0;
    }
    adds(rounds);
    guesses(rounds);
    jumps(rounds);
    misses(rounds);
    return 0;
}
