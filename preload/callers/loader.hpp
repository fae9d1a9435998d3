// The dynamic loader's list of files, and its lock.
#pragma once
#include <link.h>

#include <cstdint>
#include <span>

namespace perfregion {

struct LoadedFile {
    uintptr_t bias = 0;
    const char* name = nullptr;  // empty for the executable, and null if there is no such file
    std::span<const Elf64_Phdr> segments;

    bool has(uintptr_t address, uint32_t segment_type) const;
};

LoadedFile file_at(uintptr_t address);

// Keeps a child from inheriting the lock, which it could never release.
void hold_loader_apart_from_forks();

void with_loader_held(void (*work)(void*), void* context);

// Runs `work` on one thread at a time, with signals deferred and no file loaded or unloaded meanwhile; or
// not at all, if another thread is stuck in a fork. The lock is recursive, and a hooked call may come with
// it held, so it must be taken before libunwind's own.
template <class Work>
void with_loader_held(Work& work) {
    with_loader_held([](void* context) { (*static_cast<Work*>(context))(); }, &work);
}

}  // namespace perfregion
