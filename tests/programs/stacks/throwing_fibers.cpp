/* Two fibers are inside one hooked function, and one leaves it by an exception. argv[1] says which has the
   higher stack, and argv[2] whether it runs on a thread whose own stack lies below both. */
#include <pthread.h>
#include <ucontext.h>

#include "../hooked.h"

namespace {
ucontext_t home;
ucontext_t fibers[2];
alignas(4096) char stacks[3][1 << 20];
long higher;
}  // namespace

extern "C" {
OPAQUE void step(int me) {
    swapcontext(&fibers[me], &fibers[1 - me]);
    if (me == 1) throw 1;
}

OPAQUE void after() { touch(); }
}

namespace {

void returns() {
    step(0);
    swapcontext(&fibers[0], &fibers[1]);
}

void throws() {
    try {
        step(1);
    } catch (int) {
        puts("caught");
    }
}

void make(int index, void (*body)()) {
    CHECK(getcontext(&fibers[index]) == 0);
    fibers[index].uc_stack.ss_sp = stacks[index == higher ? 2 : 1];
    fibers[index].uc_stack.ss_size = sizeof stacks[0];
    fibers[index].uc_link = &home;
    makecontext(&fibers[index], body, 0);
}

}  // namespace

extern "C" OPAQUE void* schedule(void* unused) {
    make(0, returns);
    make(1, throws);
    CHECK(swapcontext(&home, &fibers[0]) == 0);
    after();
    touch();
    return unused;
}

int main(int argc, char** argv) {
    higher = argument(argc, argv, 1);
    if (argument(argc, argv, 2) == 0) return schedule(nullptr) != nullptr ? 1 : 0;
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstack(&attributes, stacks[0], sizeof stacks[0]) == 0);
    CHECK(pthread_create(&thread, &attributes, schedule, nullptr) == 0 && pthread_join(thread, nullptr) == 0);
}
