#pragma once
#include "common/arch/hooks/frames.hpp"
#include "preload/process/process.hpp"

namespace perfregion {

alignas(16) inline char setup_stack[size_t{384} << 10];

// Rare work runs under one lock and on a stack of ours, since the program's may be tiny.
template <class Work>
void exclusively(Work work) {
    const Lock::Held held(process->setup_lock);
    const Muted muted;
    arch::call_on_stack(
        setup_stack + sizeof setup_stack,
        [](void* callable) {
            const arch::VectorsKept kept;
            (*static_cast<Work*>(callable))();
        },
        &work);
}

}  // namespace perfregion
