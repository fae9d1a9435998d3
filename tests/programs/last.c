/* Prints what region_last gives for the event that the argument names, as lines of `LABEL VALUE`. */
#include <pthread.h>
#include <string.h>

#include "work.h"

static const char* event;

static void show(const char* label, const char* region, const char* of) {
    uint64_t value = 12345;
    const int result = region_last(region, of, &value);
    CHECK(result == 0 || (result == -1 && value == 12345));
    printf("%s %lld\n", label, result == 0 ? (long long)value : -1);
}

static void* other_thread(void* unused) {
    show("other-thread-before", "work", event);
    measure("work", 11);
    show("other-thread", "work", event);
    return unused;
}

NOINLINE void under(const char* parent, size_t units) {
    region_begin(parent);
    measure("child", units);
    region_end(parent);
}

NOINLINE void recurse(void) {
    region_begin("recursive");
    measure("recursive", 4);
    show("inside-recursion", "recursive", event);
    region_end("recursive");
}

int main(int argc, char** argv) {
    CHECK(argc == 2);
    event = argv[1];
    show("before-any-marker", "work", event);
    region_begin("open");
    show("still-open", "open", event);
    region_end("open");
    show("unknown-region", "nowhere", event);

    measure("work", 3);
    show("first", "work", event);
    /* Past the first calls, which take another path. */
    for (int i = 0; i < 20; ++i) measure("work", 1);
    measure("work", 5);
    show("latest", "work", event);
    show("time", "work", "time");
    show("uncounted", "work", "major-faults");
    show("null-region", NULL, event);
    show("null-event", "work", NULL);
    CHECK(region_last("work", event, NULL) == -1);

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, other_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    show("own-thread", "work", event);

    for (int i = 0; i < 12; ++i) under("left", 1), under("right", 2);
    show("under-right", "child", event);
    under("left", 6);
    show("under-left", "child", event);

    measure("recursive", 2);
    recurse();
    show("after-recursion", "recursive", event);

    char name[16], same[16];
    for (int i = 7; i <= 8; ++i) {
        snprintf(name, sizeof name, "made-%d", i);
        measure(name, i);
        strcpy(same, name);
        show(name, same, event);
    }
    return 0;
}
