/* A child and its parent each go on measuring after a fork. Prints both ids. */
#include "children.h"

int main(void) {
    measure("before", 3);
    const pid_t child = fork();
    if (child == 0) {
        measure("child", 7);
        measure("both", 2);
        return 0;
    }
    await_success(child);
    measure("both", 4);
    printf("%d %d\n", getpid(), child);
    return 0;
}
