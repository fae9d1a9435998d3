#include "preload/adapters/ranges.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <span>

#include "preload/threads/thread_totals.hpp"

namespace perfregion {
namespace {

constinit Range no_range{&no_range, nullptr, -1};
// A forked child keeps it, and pops what its parent pushed.
PERFREGION_THREAD_LOCAL std::span<Range> range_room;

void release_ranges(void*) {
    last_range = &no_range;
    sys::call(SYS_munmap, range_room.data(), range_room.size_bytes());
    range_room = {};
}

void release_at_thread_exit() {
    constexpr pthread_key_t kNoKey = -1;
    static constinit std::atomic<pthread_key_t> shared_key = kNoKey;
    const Muted muted(Muting::hooks);
    pthread_key_t key = shared_key;
    if (key == kNoKey && pthread_key_create(&key, release_ranges) != 0) return;
    shared_key = key;
    pthread_setspecific(key, &no_range);
}

bool grow_ranges() {
    const size_t count = std::max<size_t>(4096 / sizeof(Range), 4 * range_room.size());
    const long memory = sys::call(SYS_mmap, nullptr, count * sizeof(Range), PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (sys::failed(memory)) return false;
    const std::span larger(reinterpret_cast<Range*>(memory), count);
    const std::span<Range> used = range_room.empty() ? std::span(&no_range, 1) : range_room;
    Range* last = std::ranges::copy(used, larger.data()).out - 1;
    range_room.empty() ? release_at_thread_exit() : release_ranges(nullptr);
    range_room = larger;
    last_range = last;
    return true;
}

// The sentinel, if there is none.
Range* last_range_in(const void* domain) {
    Range* range = last_range;
    while (range->domain != domain && range->depth >= 0) --range;
    return range;
}

}  // namespace

PERFREGION_THREAD_LOCAL Range* last_range = &no_range;

int push_range(const void* domain, const char* name) {
    if (range_room.empty() || last_range == &range_room.back()) [[unlikely]] {
        bool grown = false;
        run_uncounted([&] { grown = grow_ranges(); });
        if (!grown) return -1;
    }
    const int depth = last_range_in(domain)->depth + 1;
    *++last_range = {domain, name, depth};
    return depth;
}

bool raise_range(const void* domain) {
    Range* found = last_range_in(domain);
    if (found->depth >= 0) std::rotate(found, found + 1, last_range + 1);
    return found->depth >= 0;
}

}  // namespace perfregion
