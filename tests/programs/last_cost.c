/* With `cost`, each call of "asking" holds one warm region_last. With `strict`, region_last runs where any
 * system call but read, write and exit is fatal. */
#include <dlfcn.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "work.h"

int main(int argc, char** argv) {
    CHECK(argc == 2);
    uint64_t value = 0;
    int failures = 0;
    for (int i = 0; i < 12; ++i) measure("work", 1);
    CHECK(region_last("work", "time", &value) == 0);
    if (!strcmp(argv[1], "strict")) {
        char name[] = "work";
        /* Past the library, which would stop serving this thread. */
        int (*libc_prctl)(int, ...) = dlsym(dlopen("libc.so.6", RTLD_LAZY), "prctl");
        CHECK(libc_prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
        failures |= region_last("work", "time", &value);
        failures |= region_last(name, "time", &value);
        failures |= region_last("work", "page-faults", &value);
        syscall(SYS_exit, failures == 0 && value == 1 ? 0 : 1);
    }
    CHECK(region_last("work", "instructions", &value) == 0);
    for (int i = 0; i < 12; ++i) {
        region_begin("asking");
        failures |= region_last("work", "instructions", &value);
        region_end("asking");
        region_begin("asking-time");
        failures |= region_last("work", "time", &value);
        region_end("asking-time");
    }
    return failures != 0;
}
