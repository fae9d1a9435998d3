#include "preload/patching/own_work.hpp"

#include <sys/mman.h>

#include <cerrno>

#include "common/arch/arch.hpp"
#include "preload/support/memory.hpp"
#include "preload/threads/thread_totals.hpp"

namespace perfregion {

void run_own_work(void (*work)(void*), void* argument) {
    // Most of it is for the program's signal handlers, and is never touched.
    constexpr size_t kStackBytes = size_t{1} << 20;
    const Muted muted;
    run_uncounted([=] {
        const long stack = sys::call(SYS_mmap, nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
        const int saved_errno = errno;
        if (sys::failed(stack)) {
            work(argument);
        } else {
            arch::call_on_stack(reinterpret_cast<char*>(stack) + kStackBytes, work, argument);
            unmap_memory(reinterpret_cast<void*>(stack), kStackBytes);
        }
        errno = saved_errno;
    });
}

}  // namespace perfregion
