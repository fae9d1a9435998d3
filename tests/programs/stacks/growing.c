/* Regions whose only page faults are those of a stack that grows by 64 pages, each on a new thread. */
#include <alloca.h>
#include <pthread.h>

#include "../hooked.h"

enum { kPages = 64 };
static size_t page;

OPAQUE void grow(void) {
    volatile char* bytes = alloca(kPages * page);
    for (size_t i = kPages; i-- != 0;) bytes[i * page] = 1;
}

OPAQUE void descend(uintptr_t to) {
    volatile char frame[32];
    frame[0] = 1;
    if ((uintptr_t)frame > to) descend(to);
    touch();
}

OPAQUE void marked(void) {
    region_begin("marked");
    volatile char* bytes = alloca(kPages * page);
    for (size_t i = kPages; i-- != 0;) bytes[i * page] = 1;
    region_end("marked");
}

OPAQUE void marked_descent(uintptr_t to) {
    volatile char frame[32];
    frame[0] = 1;
    region_begin("marked descent");
    if ((uintptr_t)frame > to) marked_descent(to);
    region_end("marked descent");
}

/* Each starts 2,000 bytes above the first page that is untouched. */
static void* body(void* which) {
    const uintptr_t edge = ((uintptr_t)&which & -page) - page;
    volatile char* padding = alloca((uintptr_t)&which - edge - 2000);
    padding[0] = 1;
    const uintptr_t last_page = edge - kPages * page + 2000;
    if (which == (void*)0) grow();
    if (which == (void*)1) descend(last_page);
    if (which == (void*)2) marked();
    if (which == (void*)3) marked_descent(last_page);
    return NULL;
}

int main(void) {
    page = sysconf(_SC_PAGESIZE);
    sink = 0;
    for (uintptr_t which = 0; which < 4; ++which) {
        const size_t size = (kPages + 64) * page;
        void* stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(stack != MAP_FAILED);
        madvise(stack, size, MADV_NOHUGEPAGE);
        pthread_attr_t attributes;
        pthread_t thread;
        CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstack(&attributes, stack, size) == 0);
        CHECK(pthread_create(&thread, &attributes, body, (void*)which) == 0 &&
              pthread_join(thread, NULL) == 0);
    }
    return 0;
}
