// Reading objects and patching them, in the midst of the program.
#pragma once

namespace perfregion {

// One thread at a time, muted, uncounted, with errno kept, and on a stack of ours, since elfutils and the
// demangler need more than a thread may have. The library has started.
void run_own_work(void (*work)(void*), void* argument);

template <class Work>
void run_own_work(Work work) {
    run_own_work([](void* callable) { (*static_cast<Work*>(callable))(); }, &work);
}

}  // namespace perfregion
