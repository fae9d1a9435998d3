#include "common/sampling/ring.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "common/base/sys.hpp"

namespace perfregion::sampling {

size_t smallest_ring_bytes() { return getauxval(AT_PAGESZ); }

int Ring::map(int event, size_t bytes) {
    const size_t page = smallest_ring_bytes();
    // Writable, or the kernel would overwrite what has not been read.
    const long start =
        sys::call(SYS_mmap, nullptr, page + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (sys::failed(start)) return static_cast<int>(-start);
    page_ = reinterpret_cast<perf_event_mmap_page*>(start);
    data_ = reinterpret_cast<const char*>(start) + page;
    bytes_ = bytes;
    return 0;
}

void Ring::unmap() {
    if (page_ != nullptr) sys::call(SYS_munmap, page_, smallest_ring_bytes() + bytes_);
    *this = {};
}

void Ring::copy(uint64_t position, void* to, size_t size) const {
    const size_t start = position & (bytes_ - 1);
    const size_t before_end = std::min(size, bytes_ - start);
    std::memcpy(to, data_ + start, before_end);
    if (before_end != size) std::memcpy(static_cast<char*>(to) + before_end, data_, size - before_end);
}

uint64_t LostSamples::ask(int event) {
    uint64_t count_and_lost[2]{};
    sys::call(SYS_read, event, count_and_lost, sizeof count_and_lost);
    return raise_to(count_and_lost[1]);
}

uint64_t LostSamples::raise_to(uint64_t total) {
    const uint64_t news = total - std::min(total, counted_);
    counted_ += news;
    return news;
}

}  // namespace perfregion::sampling
