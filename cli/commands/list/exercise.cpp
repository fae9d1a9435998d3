#include "cli/commands/list/exercise.hpp"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/commands/probe/cache.hpp"
#include "common/base/sys.hpp"

namespace perfregion {
namespace {

// Little, since there may be thousands of events to try.
constexpr size_t kWorkPages = 4;
constexpr int kWorkBranches = 64;
// A counter is called dead only after this many times the work.
constexpr int kRoundsToBeSure = 32;

// The first load from a new page misses the TLB, and the load after an eviction misses every cache.
bool miss_caches_and_tlb() {
    const size_t page_size = getpagesize();
    const size_t size = kWorkPages * page_size;
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return false;
    auto* bytes = static_cast<volatile unsigned char*>(memory);
    for (size_t at = 0; at < size; at += page_size) {
        bytes[at] = bytes[at] + 1;
        probe::evict(bytes + at);
    }
    probe::await_evictions();
    for (size_t at = 0; at < size; at += page_size) bytes[at] = bytes[at] + 1;
    munmap(memory, size);
    return true;
}

void mispredict_branches() {
    // It goes on from the last trial, so that no predictor learns the sequence.
    static uint64_t random = 1;
    for (int branch = 0; branch < kWorkBranches; ++branch) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        if (random >> 63 != 0) asm volatile("nop");
    }
}

bool work_causes(const CounterSpec& counter, layout::Nature nature) {
    if (counter.exclude_user) return false;
    if (counter.type == PERF_TYPE_HARDWARE) return true;
    if (counter.type != PERF_TYPE_HW_CACHE)
        return nature == layout::Nature::retired || nature == layout::Nature::cycles;
    const uint8_t cache = counter.config & 0xff;
    const bool is_load = (counter.config >> 8 & 0xff) == PERF_COUNT_HW_CACHE_OP_READ;
    const bool is_missed = cache == PERF_COUNT_HW_CACHE_L1D || cache == PERF_COUNT_HW_CACHE_LL ||
                           cache == PERF_COUNT_HW_CACHE_DTLB || cache == PERF_COUNT_HW_CACHE_BPU;
    return nature == layout::Nature::retired || (is_load && is_missed);
}

Response count_work(const sys::File& counter, int rounds) {
    bool worked = true;
    ioctl(counter.fd(), PERF_EVENT_IOC_ENABLE, 0);
    for (int round = 0; round < rounds; ++round) {
        worked &= miss_caches_and_tlb();
        mispredict_branches();
    }
    ioctl(counter.fd(), PERF_EVENT_IOC_DISABLE, 0);
    struct {
        uint64_t size, enabled, running, value;
    } reading{};
    if (read(counter.fd(), &reading, sizeof reading) != sizeof reading) return Response::untried;
    if (reading.value != 0) return Response::counts;
    return worked && reading.running != 0 && reading.running == reading.enabled ? Response::zero
                                                                                : Response::untried;
}

}  // namespace

Response exercise(const CounterSpec& counter, layout::Nature nature) {
    const sys::File file(open_counter(counter, -1));
    if (!file) return Response::untried;
    const Response first = count_work(file, 1);
    if (first != Response::zero || !work_causes(counter, nature)) return first;
    const Response second = count_work(file, kRoundsToBeSure);
    return second == Response::zero ? Response::dead : second;
}

}  // namespace perfregion
