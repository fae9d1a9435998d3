/* Forks CHILDREN one after another, makes CALLS calls itself, and then fills 40 MiB of /dev/shm. With a third
 * argument it prints a line and waits for its input to end. */
#include <fcntl.h>
#include <sys/wait.h>

#include "../work.h"

int main(int argc, char** argv) {
    for (long i = argument(argc, argv, 1); i > 0; --i) {
        if (fork() == 0) {
            measure("child", 1);
            exit(0);
        }
        wait(NULL);
    }
    for (long i = argument(argc, argv, 2); i > 0; --i) {
        region_begin("call");
        region_end("call");
    }
    measure("last", 3);
    const int own = open("/dev/shm/own", O_RDWR | O_CREAT, 0600);
    CHECK(posix_fallocate(own, 0, 40 << 20) == 0 && unlink("/dev/shm/own") == 0 && close(own) == 0);
    if (argc > 3) CHECK(write(1, "ready\n", 6) == 6 && getchar() == EOF);
    return 0;
}
