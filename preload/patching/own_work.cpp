#include "preload/patching/own_work.hpp"

#include "preload/support/own_stack.hpp"
#include "preload/threads/thread_totals.hpp"

namespace perfregion {

void run_own_work(void (*work)(void*), void* argument) {
    run_uncounted([=] { run_on_own_stack(work, argument); });
}

}  // namespace perfregion
