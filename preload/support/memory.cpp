#include "preload/support/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "common/base/sys.hpp"

namespace perfregion {

void* map_memory(size_t size) {
    const long memory = sys::call(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (sys::failed(memory)) return nullptr;
    sys::call(SYS_madvise, memory, size, MADV_WIPEONFORK);
    return reinterpret_cast<void*>(memory);
}

void unmap_memory(void* memory, size_t size) { sys::call(SYS_munmap, memory, size); }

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
