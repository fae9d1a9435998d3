// A C++ library for a C program: pthread_exit must still run its destructors.
#include <pthread.h>

#include "work.h"

namespace shop {

struct Till {
    ~Till() { puts("destroyed"); }
};

__attribute__((noinline)) void close_early(int units) {
    const Till till;
    measure("closing", units);
    pthread_exit(nullptr);
}

}  // namespace shop

extern "C" void* run_shop(void*) {
    shop::close_early(1);
    return nullptr;
}
