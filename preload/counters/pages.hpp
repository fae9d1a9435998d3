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

    uint64_t count(uint32_t i, uint64_t raw) const {
        const uint64_t sign = counters[i].mask / 2 + 1;
        return counters[i].offset + (((raw & counters[i].mask) ^ sign) - sign);
    }
};

enum class PageRead { done, interrupted, off_the_hardware };

// The kernel's whole protocol, once. `waited` is the time that the group has spent off the hardware.
[[gnu::always_inline]] inline PageRead read_pages(const void* anchor, uint32_t size, PageView& view,
                                                  uint64_t* counts, uint64_t& waited) {
    view.leader_lock = page_at(anchor, 0).lock;
    uint32_t lock_sum = 0;
    arch::fence();
    for (uint32_t i = 0; i < size; ++i) {
        const auto& page = page_at(anchor, i);
        const uint32_t lock = page.lock;
        const uint32_t index = page.index;
        if (index == 0) return PageRead::off_the_hardware;
        arch::store_counter(view.counters[i].index = index - 1, counts[i]);
        view.counters[i].offset = static_cast<uint64_t>(page.offset);
        if (page.lock != lock) return PageRead::interrupted;
        lock_sum += lock;
    }
    arch::fence();
    waited = page_at(anchor, 0).time_enabled - page_at(anchor, 0).time_running;
    if (page_at(anchor, 0).lock != view.leader_lock) return PageRead::interrupted;
    view.lock_sum = lock_sum;
    for (uint32_t i = 0; i < size; ++i) counts[i] = view.count(i, counts[i]);
    return PageRead::done;
}

}  // namespace perfregion
