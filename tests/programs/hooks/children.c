/* fork, vfork and posix_spawn inside hooked calls. Each of the 3 children and the parent calls leaf once. */
#include <spawn.h>
#include <sys/wait.h>

#include "../hooked.h"

OPAQUE void leaf(void) { touch(); }

OPAQUE pid_t by_fork(void) {
    const pid_t child = fork();
    return touch(), child;
}

OPAQUE pid_t by_vfork(char** command) {
    const pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child != 0) return child;
    execve(command[0], command, environ);
    _exit(1);
}

OPAQUE pid_t by_spawn(char** command) {
    pid_t child = 0;
    CHECK(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    return child;
}

static void reap(pid_t child) {
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    printf("%x\n", status);
}

int main(int argc, char** argv) {
    const pid_t child = argc > 1 ? 0 : by_fork();
    if (child == 0) return leaf(), 7;
    char* command[] = {argv[0], "child", NULL};
    reap(child);
    reap(by_vfork(command));
    reap(by_spawn(command));
    leaf();
    return 0;
}
