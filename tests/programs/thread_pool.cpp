// Three std::threads take 12 tasks. They are still alive, and asleep, when the program exits.
#include <atomic>
#include <thread>

#include "work.h"

int main() {
    static std::atomic<int> taken, done;
    for (int i = 0; i < 3; ++i) {
        std::thread([] {
            for (; taken++ < 12; ++done) measure("task", 3);
            pause();
        }).detach();
    }
    while (done < 12) usleep(10000);
}
