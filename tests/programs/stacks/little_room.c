/* Takes markers and hooks down each of their ways, with argv[1] bytes of stack above a guard page. Prints how
   many of those were used. */
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "../hooked.h"

enum { kPaint = 0xa5, kNames = 300 };
static char names[kNames][8];
static size_t room, most_used;

OPAQUE void hooked(long nap) {
    const struct timespec time = {0, nap};
    if (nap != 0) syscall(SYS_nanosleep, &time, NULL);
    touch();
}

OPAQUE void lapped(void) { touch(); }

NOINLINE void pair(const char* name, long nap) {
    region_begin(name);
    hooked(nap);
    lapped();
    region_end(name);
}

static void every_way(void) {
    static uint64_t value;
    for (int i = 0; i < 20; ++i) pair("literal", i % 4 == 0 ? 1000 : 0);
    for (int i = 0; i < kNames; ++i) pair(names[i], 0);
    region_begin("a");
    region_begin("b");
    pair("b", 1000);
    region_end("a");
    region_end("b");
    region_end("stray");
    region_last("literal", "time", &value);
    region_begin("loses its counters");
    for (long fd = 3; fd < 1100; ++fd) syscall(SYS_close, fd);
    pair("literal", 1000);
    region_end("loses its counters");
}

static void* with_little_room(void* unused) {
    unsigned char* guard =
        mmap(NULL, kStride + room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guard != MAP_FAILED && mprotect(guard, kStride, PROT_NONE) == 0);
    unsigned char* stack = memset(guard + kStride, kPaint, room);
    ucontext_t home;
    ucontext_t cramped;
    CHECK(getcontext(&cramped) == 0);
    cramped.uc_stack = (stack_t){.ss_sp = stack, .ss_size = room};
    cramped.uc_link = &home;
    makecontext(&cramped, every_way, 0);
    CHECK(swapcontext(&home, &cramped) == 0);
    size_t unused_bytes = 0;
    while (stack[unused_bytes] == kPaint) ++unused_bytes;
    if (room - unused_bytes > most_used) most_used = room - unused_bytes;
    return unused;
}

int main(int argc, char** argv) {
    room = argument(argc, argv, 1);
    for (int i = 0; i < kNames; ++i) sprintf(names[i], "%d", i);
    with_little_room(NULL);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, with_little_room, NULL) == 0 && pthread_join(thread, NULL) == 0);
    if (fork() == 0) _exit(with_little_room(NULL) != NULL);
    int status = 0;
    CHECK(wait(&status) > 0 && status == 0);
    printf("%zu\n", most_used);
    return 0;
}
