/* Loads zlib, calls it 5 times, and prints what it could have seen of a child. With an argument it is a
 * daemon that waits for that file first. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "../work.h"

static volatile sig_atomic_t signals;

static void count(int number) { signals += number == SIGCHLD; }

int main(int argc, char** argv) {
    if (argc > 1) {
        CHECK(daemon(1, 0) == 0);
        while (access(argv[1], F_OK) != 0) usleep(1000);
    }
    signal(SIGCHLD, count);
    void* zlib = dlopen("libz.so.1", RTLD_NOW);
    CHECK(zlib != NULL);
    unsigned long (*checksum)(unsigned long, const void*, unsigned) = dlsym(zlib, "adler32");
    unsigned long sum = 1;
    for (int i = 0; i < 5; ++i) sum = checksum(sum, "text", 4);
    const int has_no_child = waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD;
    printf("sum %lu, %d signals, no child %d, descriptor %d\n", sum, signals, has_no_child,
           open("/", O_RDONLY));
    if (argc > 1) unlink(argv[1]);
    return 0;
}
