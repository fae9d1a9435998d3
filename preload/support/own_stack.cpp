#include "preload/support/own_stack.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <utility>

#include "common/arch/arch.hpp"
#include "preload/support/memory.hpp"
#include "preload/support/signals.hpp"

namespace perfregion {
namespace {

struct Interlude {
    char* programs_stack;  // what lies below is free
    Muting programs_muting;
    const SignalsDeferred* signals;
};

PERFREGION_THREAD_LOCAL const Interlude* interlude = nullptr;

[[gnu::noinline]] char* below_caller() {
    constexpr size_t kRedZone = 128;
    const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    return reinterpret_cast<char*>((frame - kRedZone) & ~uintptr_t{15});
}

}  // namespace

void run_on_own_stack(void (*work)(void*), void* argument) {
    constexpr size_t kStackBytes = size_t{512} << 10;
    const Muting programs_muting = thread_muting;
    const SignalsDeferred signals;
    const Muted muted;
    const int saved_errno = errno;
    const long stack = sys::call(SYS_mmap, nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (sys::failed(stack)) {
        work(argument);
    } else {
        const Interlude current{below_caller(), programs_muting, &signals};
        const Interlude* outer = std::exchange(interlude, &current);
        arch::call_on_stack(reinterpret_cast<char*>(stack) + kStackBytes, work, argument);
        interlude = outer;
        unmap_memory(reinterpret_cast<void*>(stack), kStackBytes);
    }
    errno = saved_errno;
}

void wait_as_the_program(void (*wait)(void*), void* argument) {
    if (interlude == nullptr) return wait(argument);
    struct Wait {
        void (*function)(void*);
        void* argument;
        const Interlude* interlude;
    } job{wait, argument, std::exchange(interlude, nullptr)};
    const Muting own_muting = std::exchange(thread_muting, job.interlude->programs_muting);
    arch::call_on_stack(
        job.interlude->programs_stack,
        [](void* data) {
            const Wait& job = *static_cast<Wait*>(data);
            job.interlude->signals->allow_during([&] { job.function(job.argument); });
        },
        &job);
    thread_muting = own_muting;
    interlude = job.interlude;
}

}  // namespace perfregion
