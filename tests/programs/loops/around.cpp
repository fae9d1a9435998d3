// Loops among other regions, and the ways out of them. argv[1] chooses; the test finds each loop by its
// comment.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <ucontext.h>

#include <csignal>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "../work.h"

#define KEPT extern "C" __attribute__((noinline))

namespace {

volatile int three = 3;
void (*volatile body)();
jmp_buf recovery;
ucontext_t main_context, fiber_context;

void marked(const char* name) {
    const work pages = prepare(1);
    perfregion_begin(name);
    perform(pages);
    perfregion_end(name);
}

}  // namespace

KEPT void touch() { perform(prepare(1)); }

KEPT void repeat() {
    for (int i = 0; i < three; ++i) { /* repeat */
        body();
    }
    __asm__ __volatile__("");
}

KEPT void nests() {
    for (int i = 0; i < three; ++i) { /* outer */
        region_begin("marker");
        for (int j = 0; j < three; ++j) { /* inner */
            touch();
        }
        region_end("marker");
    }
}

KEPT void later() { marked("later"); }

// Its frame reaches deeper than the one that longjmp left.
KEPT void later_and_deeper() {
    volatile char room[512];
    room[0] = 1;
    marked("deeper");
    room[1] = room[0];
}

KEPT void jump_from_a_signal_stack() {
    static char room[1 << 16];
    const stack_t stack{room, 0, sizeof room};
    struct sigaction action {};
    action.sa_handler = [](int) { longjmp(recovery, 1); };
    action.sa_flags = SA_ONSTACK;
    CHECK(sigaltstack(&stack, nullptr) == 0 && sigaction(SIGUSR1, &action, nullptr) == 0);
    body = [] { raise(SIGUSR1); };
}

KEPT void jumps_within_its_frame() {
    if (setjmp(recovery) == 0) {
        for (static int i = 0; i < three; ++i) { /* same frame */
            body();
        }
    }
    marked("later");
}

KEPT void print_backtrace() {
    void* frames[16];
    const int count = backtrace(frames, 16);
    for (int i = 0; i < count; ++i) {
        Dl_info info{};
        dladdr(frames[i], &info);
        printf("%s+%tx\n", info.dli_sname,
               static_cast<char*>(frames[i]) - static_cast<char*>(info.dli_fbase));
    }
}

int main(int argc, char** argv) {
    CHECK(argc >= 2);
    const std::string_view scenario = argv[1];
    body = touch;
    if (scenario == "nests") {
        nests();
    } else if (scenario == "threads") {
        std::thread first(repeat);
        std::thread second(repeat);
        repeat();
        first.join();
        second.join();
    } else if (scenario == "throws") {
        body = [] {
            touch();
            throw std::runtime_error("thrown");
        };
        for (static int i = 0; i < 2; ++i) {
            try {
                repeat();
            } catch (const std::exception& error) {
                puts(error.what());
            }
            later_and_deeper();
        }
    } else if (scenario == "exits-thread") {
        body = [] { pthread_exit(nullptr); };
        std::thread(repeat).join();
    } else if (scenario.starts_with("longjmp")) {
        body = [] { longjmp(recovery, 1); };
        if (scenario == "longjmp-from-handler") jump_from_a_signal_stack();
        if (scenario == "longjmp-within") return jumps_within_its_frame(), 0;
        if (setjmp(recovery) == 0) repeat();
        scenario == "longjmp-deeper" ? later_and_deeper() : marked("later");
        body = touch;
        repeat();
    } else if (scenario == "backtrace") {
        body = print_backtrace;
        repeat();
    } else if (scenario == "forks") {
        body = [] {
            static pid_t child = fork();
            if (child != 0) wait(nullptr);
        };
        repeat();
        puts("done");
    } else if (scenario == "fiber") {
        static char stack[1 << 16];
        getcontext(&fiber_context);
        fiber_context.uc_stack = {stack, 0, sizeof stack};
        fiber_context.uc_link = &main_context;
        makecontext(&fiber_context, repeat, 0);
        body = [] { swapcontext(&fiber_context, &main_context); };
        for (static int i = 0; i <= three; ++i) swapcontext(&main_context, &fiber_context);
    } else if (scenario == "library") {
        for (static int i = 0; i < 2; ++i) {
            void* library = dlopen(argv[2], RTLD_NOW);
            CHECK(library != nullptr);
            reinterpret_cast<void (*)(int)>(dlsym(library, "in_library"))(three);
            dlclose(library);
        }
    }
    return 0;
}
