#include "preload/sites/sites.hpp"

#include <atomic>

#include "common/base/hash.hpp"

namespace perfregion {

Site perfregion_sites[kStubs];

namespace {

// A depth is added to a stack pointer, and must stay short of the next frame.
constexpr uint64_t kMaxDepth = 7;
constexpr unsigned kBucketBits = 12;

std::atomic<const Site*> buckets[1U << kBucketBits];
std::atomic<uint64_t> function_sites;
std::atomic<uint64_t> lap_sites;

Site* new_site(Origin origin) {
    // Only the first kind of stub ends a call that an exception leaves.
    const bool is_lap = !traits_of(origin).ends_with_frame;
    const uint64_t number = (is_lap ? lap_sites : function_sites).fetch_add(1, std::memory_order_relaxed);
    if (number >= (is_lap ? PERFREGION_LAP_STUBS : PERFREGION_FUNCTION_STUBS)) return nullptr;
    return &perfregion_sites[(is_lap ? PERFREGION_FUNCTION_STUBS : 0) + number];
}

}  // namespace

bool is_tail_recursion(const Hook& hook, uintptr_t return_address) {
    const Site* site = site_of_stub(return_address);
    while (site != nullptr && site->hook != &hook) site = site_of_stub(site->return_address);
    return site != nullptr;
}

// Two threads that race may each make one, which does no harm.
const Site* site_for(const Hook& hook, uintptr_t return_address) {
    auto& bucket =
        buckets[hash_step(reinterpret_cast<uintptr_t>(&hook), return_address << 16) >> (64 - kBucketBits)];
    for (const Site* site = bucket.load(std::memory_order_acquire); site != nullptr; site = site->next) {
        if (site->hook == &hook && site->return_address == return_address) return site;
    }
    const Site* replaced = site_of_stub(return_address);
    const uint64_t depth = replaced != nullptr ? replaced->depth + 1 : 1;
    Site* site = depth <= kMaxDepth ? new_site(hook.origin) : nullptr;
    if (site == nullptr) return nullptr;
    const char* stub = perfregion_stubs + (site - perfregion_sites) * PERFREGION_STUB_SIZE;
    *site = {return_address, depth, &hook, reinterpret_cast<uintptr_t>(stub),
             bucket.load(std::memory_order_relaxed)};
    // Its stub's page is faulted in now, and not inside a region.
    static_cast<void>(*static_cast<const volatile char*>(stub));
    while (!bucket.compare_exchange_weak(site->next, site, std::memory_order_release)) {
    }
    return site;
}

}  // namespace perfregion
