/* Prints its first descriptor, then gives every low number to one file, which nobody else may touch. */
#include <fcntl.h>

#include "work.h"

/* Its unwind rules are wrong, so that an unwinder meets an address that cannot be read. */
NOINLINE void misleading(void) {
#if defined(__x86_64__)
    __asm__ __volatile__(".cfi_remember_state\n.cfi_def_cfa_offset 0x7000000000");
    measure("misled", 1);
    __asm__ __volatile__(".cfi_restore_state");
#else
    measure("misled", 1);
#endif
}

int main(void) {
    measure("before", 1);
    printf("%d\n", open("/dev/null", O_RDONLY));
    closefrom(3);
    const int file = open("file", O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(file == 3 && pwrite(file, "text", 4, 0) == 4);
    for (int fd = 4; fd < 16; ++fd) CHECK(dup(file) == fd);
    measure("after", 1);
    misleading();
    for (int fd = 3; fd < 16; ++fd) CHECK(lseek(fd, 0, SEEK_CUR) == 0);
    CHECK(lseek(file, 0, SEEK_END) == 4);
    return 0;
}
