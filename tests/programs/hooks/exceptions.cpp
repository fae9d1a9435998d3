/* Exceptions that pass through hooked calls, are caught in one, and are thrown again. */
#include <stdexcept>

#include "../hooked.h"

struct Noisy {
    ~Noisy() { puts("destroyed"); }
};

extern "C" {
OPAQUE void thrower(int round) {
    const Noisy noisy;
    if (round != 1) throw std::runtime_error("thrown");
}

OPAQUE void passer(int round) {
    const Noisy noisy;
    thrower(round);
}

OPAQUE void rethrower(int round) {
    try {
        passer(round);
    } catch (...) {
        puts("again");
        throw;
    }
}

OPAQUE void after() { touch(); }
}

int main() {
    for (int round = 0; round < 4; ++round) {
        try {
            rethrower(round);
        } catch (const std::exception& error) {
            puts(error.what());
        }
        after();
    }
}
