/* Work whose counts are known in advance, for C and C++. */
#ifndef WORK_H
#define WORK_H

/* NOLINTBEGIN(modernize-use-nullptr): this is C too */

#include <perfregion.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define INLINE static inline __attribute__((always_inline, unused))
#define NOINLINE static __attribute__((noinline, unused))

#define CHECK(condition)                                                                  \
    do {                                                                                  \
        if (!(condition)) {                                                               \
            fprintf(stderr, "%s:%d: check failed: %s\n", __FILE__, __LINE__, #condition); \
            _exit(99);                                                                    \
        }                                                                                 \
    } while (0)

/* Exactly 2n + 1 instructions, n of them branches. */
INLINE void spin(uint64_t n) {
    uint64_t left;
#if defined(__x86_64__)
    __asm__ __volatile__("movq %1, %0\n1: decq %0\njnz 1b" : "=r"(left) : "re"(n) : "cc");
#else
    __asm__ __volatile__("mov %0, %1\n1: subs %0, %0, 1\nb.ne 1b" : "=r"(left) : "rM"(n) : "cc");
#endif
}

/* Fresh pages, one for each unit of work. */
struct work {
    char* first;
    char* end;
};

enum { kStride = 65536 }; /* no page is larger */

INLINE struct work prepare(size_t units) {
    const size_t size = units * kStride;
    char* pages = (char*)mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, size, MADV_NOHUGEPAGE);
    const struct work work = {pages, pages + size};
    return work;
}

/* Each unit is 1 page fault and 100 instructions, so one program serves every kind of counter. */
INLINE void perform(struct work work) {
#if defined(__x86_64__)
    __asm__ __volatile__(
        "1: movb $1, (%0)\nmovl $47, %%eax\nnop\n2: decl %%eax\njnz 2b\naddq $65536, %0\ncmpq %1, %0\njne 1b"
        : "+r"(work.first)
        : "r"(work.end)
        : "rax", "cc", "memory");
#else
    __asm__ __volatile__(
        "1: strb wzr, [%0]\nmov x9, 47\nnop\n2: subs x9, x9, 1\nb.ne 2b\nadd %0, %0, 65536\ncmp %0, %1\nb.ne "
        "1b"
        : "+r"(work.first)
        : "r"(work.end)
        : "x9", "cc", "memory");
#endif
}

/* One call of a region that does `units` of work and nothing else. */
NOINLINE void measure(const char* name, size_t units) {
    const struct work work = prepare(units);
    region_begin(name);
    perform(work);
    region_end(name);
    munmap(work.first, units * kStride);
}

INLINE long argument(int argc, char** argv, int index) {
    CHECK(index < argc);
    return strtol(argv[index], NULL, 10);
}

/* NOLINTEND(modernize-use-nullptr) */
#endif
