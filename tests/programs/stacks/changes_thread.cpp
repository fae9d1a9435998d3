/* A coroutine's scope and a fiber's hooked call each begin on one thread and end on another, three times. */
#include <ucontext.h>

#include <coroutine>
#include <thread>

#include "../hooked.h"

namespace {

struct Task {
    struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};

Task job() {
    PERFREGION_SCOPE("scope");
    measure("inside", 1);
    co_await std::suspend_always{};
}

// Further down the stack than the scope began, so that nothing there says that it is over.
OPAQUE void later() {
    volatile unsigned char depth[4096];
    depth[0] = 0;
    measure("later", 2);
    sink = depth[0];
}

ucontext_t home;
ucontext_t fiber;
char stack[1 << 18];

}  // namespace

extern "C" OPAQUE void travels() {
    swapcontext(&fiber, &home);
    touch();
}

int main() {
    for (int round = 0; round < 3; ++round) {
        std::thread(job().handle).join();
        later();

        CHECK(getcontext(&fiber) == 0);
        fiber.uc_stack.ss_sp = stack;
        fiber.uc_stack.ss_size = sizeof stack;
        fiber.uc_link = &home;
        makecontext(&fiber, travels, 0);
        CHECK(swapcontext(&home, &fiber) == 0);
        std::thread([] { CHECK(swapcontext(&home, &fiber) == 0); }).join();
        later();
    }
}
