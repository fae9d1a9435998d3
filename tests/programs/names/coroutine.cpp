// A coroutine is made 5 times, and each is resumed twice.
#include <coroutine>

volatile int sink;

struct Task {
    // NOLINTBEGIN(readability-*): the language has chosen these
    struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    // NOLINTEND(readability-*)
    std::coroutine_handle<promise_type> handle;
};

extern "C" __attribute__((noinline)) void step(int n) { sink = sink + n; }

Task job(int n) {
    step(n);
    co_await std::suspend_always();
    step(n);
}

int main() {
    Task (*volatile make)(int) = job;
    for (int i = 0; i < 5; i++) {
        const Task task = make(3);
        task.handle.resume();
        task.handle.resume();
    }
}
