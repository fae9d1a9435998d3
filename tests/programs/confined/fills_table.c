/* After a marker, opens files until it cannot, and prints how many it got. */
#include <fcntl.h>

#include "../work.h"

int main(void) {
    measure("work", 1);
    int count = 0;
    while (open("/dev/null", O_RDONLY) == count + 3) ++count;
    printf("%d\n", count);
    return 0;
}
