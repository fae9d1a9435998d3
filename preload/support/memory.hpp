// Memory of our own. A forked child finds all of it zeroed, however it was forked, so it cannot act on
// its parent's state; and the parent takes no copy-on-write fault in it.
#pragma once
#include <cstddef>
#include <cstdint>

namespace perfregion {

constexpr size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// Zeroed and already faulted in, or null.
void* map_memory(size_t size);
void unmap_memory(void* memory, size_t size);

// Hands out zeroed memory that is all released together. All zeros is an empty arena.
class Arena {
public:
    void* allocate(size_t size);
    template <class T>
    T* make(size_t tail_bytes = 0) {
        return static_cast<T*>(allocate(sizeof(T) + tail_bytes));
    }
    template <class T>
    T* make_array(size_t count) {
        return static_cast<T*>(allocate(sizeof(T) * count));  // NOLINT(bugprone-sizeof-expression)
    }
    void release();

private:
    struct alignas(16) Block {
        Block* previous;
        size_t size;
    };
    Block* block_;
    size_t used_;
};

}  // namespace perfregion
