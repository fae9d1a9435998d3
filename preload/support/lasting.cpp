#include "preload/support/lasting.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "common/base/sys.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {
namespace {

struct alignas(16) Chunk {
    std::atomic<size_t> used;
    size_t size;
};

std::atomic<Chunk*> current_chunk;

}  // namespace

void* allocate_lasting_at_hand(size_t size) {
    Chunk* chunk = current_chunk;
    if (chunk == nullptr) return nullptr;
    const size_t bytes = round_up(size, alignof(Chunk));
    const size_t at = chunk->used.fetch_add(bytes);
    return at + bytes <= chunk->size ? reinterpret_cast<char*>(chunk) + at : nullptr;
}

// Threads that race here each make a chunk, and the rest of all but one goes unused.
void* allocate_lasting(size_t size) {
    constexpr size_t kFirstChunk = size_t{16} << 10;
    constexpr size_t kLaterChunk = size_t{64} << 10;
    if (void* memory = allocate_lasting_at_hand(size)) return memory;
    const size_t used = sizeof(Chunk) + round_up(size, alignof(Chunk));
    const size_t bytes = round_up(used, current_chunk == nullptr ? kFirstChunk : kLaterChunk);
    const long memory = sys::call(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (sys::failed(memory)) return nullptr;
    auto* chunk = reinterpret_cast<Chunk*>(memory);
    chunk->used = used;
    chunk->size = bytes;
    current_chunk = chunk;
    return chunk + 1;
}

const char* keep_text(std::string_view first, std::string_view second) {
    auto* copy = static_cast<char*>(allocate_lasting(first.size() + second.size() + 1));
    if (copy != nullptr) std::ranges::copy(second, std::ranges::copy(first, copy).out);
    return copy;
}

}  // namespace perfregion
