/* Calls a region that touches as many new pages as the argument says. */
#include <perfregion.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const size_t page = (size_t)getpagesize();
    const size_t size = strtoul(argv[1], NULL, 10) * page;
    for (int call = 0; call < 5; ++call) {
        volatile char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) return 1;
        madvise((void*)memory, size, MADV_NOHUGEPAGE);
        region_begin("faults");
        for (size_t at = 0; at < size; at += page) memory[at] = 1;
        region_end("faults");
        munmap((void*)memory, size);
    }
    return 0;
}
