/* One thread stays inside dl_iterate_phdr, with the loader's lock, until another has been through a marker.
 */
#include <link.h>
#include <pthread.h>
#include <semaphore.h>

#include "../work.h"

static sem_t holding, marked;

static int hold(struct dl_phdr_info* object, size_t size, void* unused) {
    (void)object;
    (void)size;
    (void)unused;
    sem_post(&holding);
    sem_wait(&marked);
    return 1;
}

static void* holder(void* unused) {
    dl_iterate_phdr(hold, NULL);
    return unused;
}

int main(void) {
    pthread_t thread;
    CHECK(sem_init(&holding, 0, 0) == 0 && sem_init(&marked, 0, 0) == 0);
    CHECK(pthread_create(&thread, NULL, holder, NULL) == 0);
    sem_wait(&holding);
    measure("meanwhile", 1);
    sem_post(&marked);
    return pthread_join(thread, NULL);
}
