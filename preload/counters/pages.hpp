// The kernel's user pages of one group, which say how to read its counters without a system call.
#pragma once
#include <linux/perf_event.h>

#include <cstdint>

#include "common/arch/arch.hpp"
#include "common/events/plan.hpp"

namespace perfregion {

// The pages lie just below an anchor, so that each is at a constant offset from it.
inline constexpr size_t kPageGap = kMaxGroupSize * arch::kMaxPageSize;

[[gnu::always_inline]] inline const volatile perf_event_mmap_page& page_at(const void* anchor, size_t i) {
    return *reinterpret_cast<const perf_event_mmap_page*>(reinterpret_cast<uintptr_t>(anchor) -
                                                          (i + 1) * arch::kMaxPageSize);
}

// What the pages said at one moment. It holds for as long as no lock changes; and since locks only grow,
// none has changed while their sum is the same.
struct PageView {
    uint32_t leader_lock;
    uint32_t lock_sum;
    struct Counter {
        uint64_t offset;
        uint64_t mask;  // of the counter's width
        uint32_t index;
    } counters[kMaxGroupSize];

    // No page has this lock, since one at rest is even.
    void invalidate() { leader_lock = 1; }

    void make_counts(uint32_t size, const uint64_t* raw, uint64_t* counts) const {
        for (uint32_t i = 0; i < size; ++i) {
            const uint64_t sign = counters[i].mask / 2 + 1;
            counts[i] = counters[i].offset + (((raw[i] & counters[i].mask) ^ sign) - sign);
        }
    }
};

// The kernel's protocol is: look at the pages, read the counters, and check that no lock has changed.
// With a constant `size` each step is straight-line code.

// False if the group is off the hardware, or has been: `waited` is for how long that was so far.
[[gnu::always_inline]] inline bool look_at_pages(const void* anchor, uint32_t size, uint64_t waited,
                                                 PageView& view) {
    uint32_t lock_sum = view.leader_lock = page_at(anchor, 0).lock;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < size; ++i) {
        const auto& page = page_at(anchor, i);
        if (i != 0) lock_sum += page.lock;
        if (__builtin_sub_overflow(page.index, 1U, &view.counters[i].index)) return false;
        view.counters[i].offset = static_cast<uint64_t>(page.offset);
    }
    view.lock_sum = lock_sum;
    return page_at(anchor, 0).time_enabled - page_at(anchor, 0).time_running == waited;
}

// An index from before a context switch might not exist on this core, so this comes just before a read.
[[gnu::always_inline]] inline bool indices_hold(const void* anchor, const PageView& view) {
    return arch::equals(page_at(anchor, 0).lock, view.leader_lock);
}

[[gnu::always_inline]] inline void read_counters(const PageView& view, uint32_t size, uint64_t* raw) {
    arch::fence();
#pragma GCC unroll 8
    for (uint32_t i = 0; i < size; ++i) arch::store_counter(view.counters[i].index, raw[i]);
    arch::fence();
}

[[gnu::always_inline]] inline bool locks_sum_to(const void* anchor, uint32_t size, uint32_t sum) {
    bool zero = true;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < size; ++i) zero = arch::subtract(sum, page_at(anchor, i).lock);
    return zero;
}

}  // namespace perfregion
