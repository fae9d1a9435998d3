#include "preload/patching/own_work.hpp"

#include <cerrno>
#include <iterator>

#include "common/arch/arch.hpp"
#include "preload/process/process.hpp"
#include "preload/threads/thread_totals.hpp"

namespace perfregion {

void run_own_work(void (*work)(void*), void* argument) {
    alignas(16) static char stack[size_t{2} << 20];
    const Muted muted;
    run_uncounted([=] {
        const Lock::Held held(process->patching_lock);
        const int saved_errno = errno;
        arch::call_on_stack(std::end(stack), work, argument);
        errno = saved_errno;
    });
}

}  // namespace perfregion
