// Markers that run as a thread or the process ends, some of them a thread's first.
#include <pthread.h>

#include <thread>

#include "work.h"

namespace {

struct MeasuresAtEnd {
    const char* name;
    ~MeasuresAtEnd() { measure(name, 3); }
};

pthread_key_t key;
const MeasuresAtEnd global{"static"};

// Asks for a second round, which follows every other key's destructor.
void destroy_key(void* round) {
    measure("key", 2);
    if (round == &key) pthread_setspecific(key, &global);
}

void arm_destructors() {
    thread_local const MeasuresAtEnd local{"thread_local"};
    pthread_setspecific(key, &key);
}

}  // namespace

int main() {
    pthread_key_create(&key, destroy_key);
    std::thread(arm_destructors).join();
    std::thread([] {
        measure("body", 1);
        arm_destructors();
    }).join();
}
