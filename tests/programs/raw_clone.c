/* Makes a child behind libc's back, so that no fork handler runs. */
#include <sys/syscall.h>

#include "children.h"

int main(void) {
    measure("parent", 3);
    const pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        measure("child", 7);
        return 0;
    }
    await_success(child);
    measure("parent", 3);
    return 0;
}
