/* Checks that it has no libunwind or liblzma, and that markers do not call its allocator. Prints the calls
   before main. */
#include <dlfcn.h>

#include "../work.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static volatile long allocations;

void* malloc(size_t size) {
    allocations = allocations + 1;
    return __libc_malloc(size);
}

void* calloc(size_t count, size_t size) {
    allocations = allocations + 1;
    return __libc_calloc(count, size);
}

int main(void) {
    const long before_main = allocations;
    measure("work", 1);
    CHECK(allocations == before_main);
    CHECK(dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD) == NULL);
    CHECK(dlopen("liblzma.so.5", RTLD_NOW | RTLD_NOLOAD) == NULL);
    printf("%ld\n", before_main);
    return 0;
}
