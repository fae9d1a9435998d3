// Loops in a coroutine. The test finds each by its comment.
#include <coroutine>

volatile long sunk;

struct Generator {
    struct promise_type {
        Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int) { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};

__attribute__((noinline)) Generator generate(int n) {
    for (int i = 0; i < n; ++i) {     /* yields */
        for (int j = 0; j < n; ++j) { /* between yields */
            sunk = sunk + j;
        }
        co_yield i;
    }
}

int main(int argc, char**) {
    const Generator generator = generate(argc * 10);
    while (!generator.handle.done()) generator.handle.resume();
    generator.handle.destroy();
}
