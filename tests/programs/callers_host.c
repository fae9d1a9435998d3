/* A C program, with no libgcc_s of its own, that runs a thread in callers_library.cpp. */
#include <pthread.h>

void* run_shop(void* unused);

int main(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, run_shop, NULL) != 0 || pthread_join(thread, NULL) != 0;
}
