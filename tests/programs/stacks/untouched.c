/* Prints how many pages of the first thread's stack, below main, have been touched before it runs. */
#include "../hooked.h"

int main(void) {
    const uintptr_t page = sysconf(_SC_PAGESIZE);
    unsigned char resident = 0;
    int touched = 0;
    for (uintptr_t at = ((uintptr_t)&resident & -page) - page; mincore((void*)at, page, &resident) == 0;
         at -= page)
        touched += resident & 1;
    printf("%d\n", touched);
    return 0;
}
