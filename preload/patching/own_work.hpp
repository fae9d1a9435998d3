// Planning and patching, in the midst of the program.
#pragma once

namespace perfregion {

// Uncounted, and as support/own_stack.hpp has it. It takes no lock, so whatever changes code or tables must
// hold the patching lock. The library has started.
void run_own_work(void (*work)(void*), void* argument);

template <class Work>
void run_own_work(Work work) {
    run_own_work([](void* callable) { (*static_cast<Work*>(callable))(); }, &work);
}

}  // namespace perfregion
