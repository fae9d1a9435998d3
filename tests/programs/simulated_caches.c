/* Walks of known length, whose misses follow from a cache's geometry. */
#include <perfregion.h>
#include <stdlib.h>

enum { LINE = 64, PAGE = 4096, ROUNDS = 4 };
static char memory[32 << 20] __attribute__((aligned(PAGE)));

__attribute__((noinline)) static void walk(long bytes, long stride) {
    for (long at = 0; at < bytes; at += stride) (void)*(volatile char*)&memory[at];
}

#define WALK(name, bytes, stride)                  \
    walk(bytes, stride);                           \
    for (int round = 0; round < ROUNDS; ++round) { \
        region_begin(name);                        \
        walk(bytes, stride);                       \
        region_end_ops(name, (bytes) / (stride));  \
    }

__attribute__((noinline)) static void branch_on(const char* bits, long count) {
    for (long i = 0; i < count; ++i) {
        if (bits[i]) __asm__ volatile("nop");
    }
}

int main(void) {
    WALK("16K", 16 << 10, LINE)
    WALK("40K", 40 << 10, LINE)
    WALK("2M", 2 << 20, LINE)
    WALK("16M", 16 << 20, LINE)
    WALK("pages", 32 << 20, PAGE)

    enum { BITS = 100000 };
    for (long i = 0; i < BITS; ++i) memory[i] = (char)(i % 3 == 0), memory[BITS + i] = (char)(random() & 1);
    region_begin("pattern");
    branch_on(memory, BITS);
    region_end_ops("pattern", BITS);
    region_begin("coin");
    branch_on(memory + BITS, BITS);
    region_end_ops("coin", BITS);

    /* The same walk, with and without many markers between its rounds. */
    for (int markers = 0; markers < 2; ++markers) {
        const char* name = markers ? "with markers" : "without markers";
        walk(31 << 10, LINE);
        region_begin(name);
        for (int round = 0; round < 100; ++round) {
            if (markers) region_begin("inner");
            walk(28 << 10, LINE);
            if (markers) region_end("inner");
        }
        region_end(name);
    }
    return 0;
}
