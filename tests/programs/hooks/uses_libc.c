/* Calls the functions of libc that a profiler might use itself, 50 times each. Build with -fno-builtin. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "../hooked.h"

OPAQUE long work(int file, size_t size) {
    char* block = malloc(2 * size);
    CHECK(block != NULL && read(file, block, size) == (ssize_t)size);
    memcpy(block + size, block, size);
    const long last = (unsigned char)block[2 * size - 1];
    free(block);
    return last + 1;
}

int main(void) {
    const int file = open("/dev/zero", O_RDONLY);
    long sum = 0;
    for (size_t size = 1; size <= 50; ++size) sum += work(file, size);
    CHECK(read(-1, &sum, 1) == -1 && errno == EBADF);
    printf("%ld\n", sum);
    return 0;
}
