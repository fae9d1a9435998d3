/* Brings an allocator that has markers in it, and that must never be re-entered. */
#include <string.h>

#include "work.h"

static _Alignas(16) char heap[1 << 24];
static size_t used;
static volatile int busy;

void* malloc(size_t size) {
    CHECK(!busy && used + size + 32 < sizeof heap);
    busy = 1;
    region_begin("malloc");
    size_t* block = (size_t*)(heap + used);
    used += (size + 31) & ~(size_t)15;
    *block = size;
    region_end("malloc");
    busy = 0;
    return block + 2;
}

void free(void* block) { (void)block; }

void* calloc(size_t count, size_t size) {
    void* (*volatile allocate)(size_t) = malloc; /* or the compiler makes this a call of calloc */
    return allocate(count * size);
}

void* realloc(void* old, size_t size) {
    void* block = malloc(size);
    const size_t old_size = old ? *(size_t*)((uintptr_t)old - 16) : 0;
    return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

int main(void) {
    static char* volatile text;
    text = strdup("text");
    CHECK(text);
    measure("work", 10);
    return 0;
}
