/* As many page faults as the argument says in each of the main thread, a thread and a child, 30 ms apart. */
#include <pthread.h>
#include <sys/wait.h>

#include "work.h"

static void* fault(void* units) {
    perform(prepare(*(long*)units));
    usleep(30000);
    return NULL;
}

int main(int argc, char** argv) {
    long units = argument(argc, argv, 1);
    const pid_t child = fork();
    if (child == 0) _exit(fault(&units) != NULL);
    CHECK(waitpid(child, NULL, 0) == child);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fault, &units) == 0 && pthread_join(thread, NULL) == 0);
    fault(&units);
    return 3;
}
