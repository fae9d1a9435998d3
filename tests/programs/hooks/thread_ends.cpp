/* One thread exits and one is cancelled, both inside two hooked calls that have destructors to run. */
#include <pthread.h>

#include "../hooked.h"

struct Noisy {
    const char* name;
    ~Noisy() { puts(name); }
};

extern "C" {
OPAQUE void inner(void* result) {
    const Noisy noisy{"inner"};
    if (result != nullptr) pthread_exit(result);
    pthread_cancel(pthread_self());
    pause();
}

OPAQUE void outer(void* result) {
    const Noisy noisy{"outer"};
    inner(result);
}
}

static void* body(void* result) {
    const Noisy noisy{"body"};
    outer(result);
    return nullptr;
}

static void* result_of_thread(void* argument) {
    pthread_t thread;
    void* result = nullptr;
    CHECK(pthread_create(&thread, nullptr, body, argument) == 0 && pthread_join(thread, &result) == 0);
    return result;
}

int main() {
    int token = 0;
    CHECK(result_of_thread(&token) == &token);
    CHECK(result_of_thread(nullptr) == PTHREAD_CANCELED);
}
