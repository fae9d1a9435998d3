/* For any C library: uses the functions that the library stands in front of. */
#include <dlfcn.h>
#include <perfregion.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    if (dlerror() != NULL) return 1;
    region_begin("work");
    region_end("work");
    const pid_t child = vfork();
    if (child == 0) _exit(7);
    int status = 0;
    if (waitpid(child, &status, 0) != child || WEXITSTATUS(status) != 7) return 2;
    if (dlclose(dlopen(NULL, RTLD_NOW)) != 0) return 3;
    if (prctl(PR_GET_DUMPABLE) != 1 || syscall(SYS_getpid) != getpid()) return 4;
    const struct rlimit none = {0, 0};
    if (setuid(getuid()) != 0 || setrlimit(RLIMIT_NOFILE, &none) != 0) return 5;
    return puts("done") < 0;
}
