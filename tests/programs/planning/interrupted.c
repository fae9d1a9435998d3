/* Something happens while a library is planned for. The argument says what; the file "planning" says when. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "../hooked.h"

static pthread_t loader;
static volatile int was_on_own_stack;

OPAQUE void work(void) { sink = sink * 3 + 100000; }

static char* stack_top;

static void handle(int number) {
    char* here = __builtin_frame_address(0);
    was_on_own_stack = number == SIGUSR1 && here < stack_top && stack_top - here < 65536;
    for (int i = 0; i < 5; ++i) work();
    unlink("planning");
}

static void* load(void* warm) {
    stack_top = __builtin_frame_address(0);
    if (warm != NULL) work();
    return dlopen("./libready.so", RTLD_NOW);
}

int main(int argc, char** argv) {
    CHECK(argc == 2);
    signal(SIGUSR1, handle);
    CHECK(pthread_create(&loader, NULL, load, strcmp(argv[1], "warm") == 0 ? argv : NULL) == 0);
    while (access("planning", F_OK) != 0) usleep(1000);
    if (strcmp(argv[1], "fork") == 0) {
        unlink("planning");
        if (fork() == 0) {
            printf("ready %d\n", *(int*)dlsym(load(NULL), "ready"));
            return 0;
        }
        wait(NULL);
        return pthread_join(loader, NULL);
    }
    pthread_kill(loader, SIGUSR1);
    pthread_join(loader, NULL);
    printf("on its own stack %d\n", was_on_own_stack);
    return 0;
}
