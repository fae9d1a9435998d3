/* Prints a line for each allocation. Before any library's constructor it takes KEYS thread keys and
 * registers HANDLERS exit handlers, so that libc's fixed room for those is used up. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

#include "../work.h"

static _Alignas(16) char heap[1 << 20];
static size_t used;

void* malloc(size_t size) {
    CHECK(write(1, "allocated\n", 10) == 10);
    return heap + __atomic_fetch_add(&used, (size + 15) & ~(size_t)15, __ATOMIC_RELAXED);
}
void* calloc(size_t count, size_t size) {
    void* (*volatile allocate)(size_t) = malloc; /* or the compiler makes this a call of calloc */
    return allocate(count * size);
}
void* realloc(void* old, size_t size) {
    void* block = malloc(size);
    return old ? memmove(block, old, size) : block;
}
void free(void* block) { (void)block; }

static void nothing(void) {}

static void crowd(int argc, char** argv) {
    pthread_key_t key;
    for (long i = argument(argc, argv, 1); i > 0; --i) pthread_key_create(&key, NULL);
    for (long i = argument(argc, argv, 2); i > 0; --i) atexit(nothing);
}
__attribute__((used, section(".preinit_array"))) static void (*const first)(int, char**) = crowd;

static void* work(void* unused) {
    measure("work", 1);
    return unused;
}

int main(void) {
    pthread_t thread;
    work(NULL);
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    if (fork() == 0) exit(work(NULL) != NULL);
    wait(NULL);
    return 0;
}
