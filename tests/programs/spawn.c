/* Starts itself by vfork, posix_spawn and system. */
#include <spawn.h>

#include "children.h"

NOINLINE pid_t vfork_and_exec(char** arguments) {
    const pid_t child = vfork();
    if (child == 0) {
        execv(arguments[0], arguments);
        _exit(127);
    }
    return child;
}

int main(int argc, char** argv) {
    if (argc > 1) {
        measure(argv[1], 7);
        return 0;
    }
    measure("parent", 3);
    await_success(vfork_and_exec((char*[]){argv[0], "vfork", NULL}));

    pid_t child = 0;
    CHECK(posix_spawn(&child, argv[0], NULL, NULL, (char*[]){argv[0], "posix_spawn", NULL}, environ) == 0);
    await_success(child);

    CHECK(setenv("SELF", argv[0], 1) == 0 && system("\"$SELF\" system") == 0);
    measure("parent", 3);
    return 0;
}
