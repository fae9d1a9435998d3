#include "preload/support/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "common/base/sys.hpp"

namespace perfregion {

void* map_memory(size_t size, size_t gap) {
    constexpr int kPrivate = MAP_PRIVATE | MAP_ANONYMOUS;
    long at = 0;
    if (gap != 0) {
        at = sys::call(SYS_mmap, nullptr, gap + size, PROT_NONE, kPrivate, -1, 0);
        if (sys::failed(at)) return nullptr;
        at += static_cast<long>(gap);
    }
    const long memory = sys::call(SYS_mmap, at, size, PROT_READ | PROT_WRITE,
                                  kPrivate | MAP_POPULATE | (gap != 0 ? MAP_FIXED : 0), -1, 0);
    if (sys::failed(memory)) {
        if (gap != 0) unmap_memory(reinterpret_cast<void*>(at), size, gap);
        return nullptr;
    }
    sys::call(SYS_madvise, memory, size, MADV_WIPEONFORK);
    return reinterpret_cast<void*>(memory);
}

void unmap_memory(void* memory, size_t size, size_t gap) {
    sys::call(SYS_munmap, static_cast<char*>(memory) - gap, gap + size);
}

void* Arena::allocate(size_t size) {
    constexpr size_t kFirstBlock = size_t{16} << 10;
    constexpr size_t kLargestBlock = size_t{1} << 20;
    size = round_up(size, alignof(Block));
    if (block_ == nullptr || used_ + size > block_->size) {
        const size_t usual = block_ == nullptr ? kFirstBlock : std::min(2 * block_->size, kLargestBlock);
        const size_t block_size = std::max(usual, sizeof(Block) + size);
        auto* block = static_cast<Block*>(map_memory(block_size));
        if (block == nullptr) return nullptr;
        *block = {block_, block_size};
        block_ = block;
        used_ = sizeof(Block);
    }
    void* memory = reinterpret_cast<char*>(block_) + used_;
    used_ += size;
    return memory;
}

void Arena::release() {
    while (Block* block = block_) {
        block_ = block->previous;
        unmap_memory(block, block->size);
    }
}

}  // namespace perfregion
