/* Starts a region as Flang does for an `if` clause: on two threads, and then on one.
 * With -DRUNTIME it is a runtime for that, which libomp is only from version 16. */
#include <stddef.h>

typedef void Body(int* thread, int* bound, void* shared);
void __kmpc_fork_call(void* place, int count, Body* body, void* shared);
void __kmpc_fork_call_if(void* place, int count, Body* body, int condition, void* shared);

#ifdef RUNTIME
__attribute__((noinline)) void __kmpc_fork_call(void* place, int count, Body* body, void* shared) {
    (void)place, (void)count;
    for (int thread = 0; thread < 2; ++thread) body(&thread, NULL, shared);
}

void __kmpc_fork_call_if(void* place, int count, Body* body, int condition, void* shared) {
    int thread = 0;
    condition ? __kmpc_fork_call(place, count, body, shared) : body(&thread, NULL, shared);
}
#else
#include <stdlib.h>

void body(int* thread, int* bound, void* calls) {
    (void)thread, (void)bound;
    __atomic_add_fetch((int*)calls, 1, __ATOMIC_RELAXED);
}

int main(void) {
    int calls = 0;
    setenv("OMP_NUM_THREADS", "2", 1);
    __kmpc_fork_call_if(NULL, 1, body, 1, &calls);
    __kmpc_fork_call_if(NULL, 1, body, 0, &calls);
    return calls != 3;
}
#endif
