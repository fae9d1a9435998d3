// The pages through which the kernel tells a thread of its events without a system call: one for each
// hardware counter, one that changes at a context switch, and a ring that grows with each page fault.
#pragma once
#include <linux/perf_event.h>

#include <cstdint>

#include "common/arch/arch.hpp"
#include "preload/counters/shape.hpp"

namespace perfregion {

using Page = const volatile perf_event_mmap_page;

// A group's pages follow each other, so that each is at a constant offset from the leader's.
[[gnu::always_inline]] inline Page& page_at(Page* leader, size_t i) {
    return *reinterpret_cast<Page*>(reinterpret_cast<uintptr_t>(leader) + i * arch::kMaxPageSize);
}

// What a group's pages said at one moment. It holds for as long as no lock changes; and since locks only
// grow, none has changed while their sum is the same.
//
// The kernel's protocol is: look at the pages, read the counters, and check that no lock has changed.
// With a constant `size` each step is straight-line code.
struct GroupView {
    Page* leader;
    uint32_t leader_lock;
    uint32_t lock_sum;
    uint32_t indices[kMaxGroupSize];

    // No page has this lock, since one at rest is even.
    void invalidate() { leader_lock = 1; }

    // Gives each counter's offset too. False if the group is off the hardware.
    bool look(Page* pages, uint32_t size, uint64_t* offsets);

    // An index from before a context switch might not exist on this core, so this comes just before a read.
    [[gnu::always_inline]] bool indices_hold(Page* pages) const {
        return arch::equals(pages->lock, leader_lock);
    }

    [[gnu::always_inline]] void read_counters(uint32_t size, uint64_t* raw) const {
        arch::fence();
#pragma GCC unroll 8
        for (uint32_t i = 0; i < size; ++i) arch::store_counter(indices[i], raw[i]);
        arch::fence();
    }

    [[gnu::always_inline]] bool locks_hold(Page* pages, uint32_t size) const {
        uint32_t sum = lock_sum;
        bool zero = true;
#pragma GCC unroll 8
        for (uint32_t i = 0; i < size; ++i) zero = arch::subtract(sum, page_at(pages, i).lock);
        return zero;
    }
};

inline uint64_t counter_mask(Page& page) { return UINT64_MAX >> ((64 - page.pmc_width) & 63); }

// What to add to a page's offset.
inline uint64_t sign_extended(uint64_t raw, uint64_t mask) {
    const uint64_t sign = mask / 2 + 1;
    return ((raw & mask) ^ sign) - sign;
}

// All zeros has nothing mapped. Mapping and unmapping hold the set-up lock.
class Pages {
public:
    // The ring has this much for each fault.
    static constexpr uint64_t kRecordBytes = sizeof(perf_event_header);

    // These return 0, or an errno after which only unmap() may be called. reserve() comes first, and maps all
    // but the counters' pages.
    int reserve(const Shape& shape);
    int map_counter(uint32_t group, uint32_t member, int descriptor);
    void unmap();

    bool are_mapped() const { return start_ != nullptr; }
    // A group that is smaller than the largest is followed by pages of zeros.
    Page* of_group(uint32_t group) const {
        return &page_at(start_, kFirstCounterPage + group * group_pages_);
    }
    // Its lock grows each time that the thread is switched in.
    Page* switch_page() const { return start_; }

    // Stays 0 if no event follows the page faults.
    const volatile __u64* ring_head() const { return &page_at(start_, kRingPage).data_head; }
    // The ring stops by itself when its head gets here.
    uint64_t ring_limit() const { return ring_limit_; }
    // Whether it has just the faults that every such event counts. If not, it only tells that there were
    // some.
    bool ring_counts_exactly() const { return ring_counts_exactly_; }
    // Lets it record a few more, if it is running low. False if the program has closed it.
    bool top_up_ring();

private:
    static constexpr size_t kRingPage = 1;  // and its data on the next
    static constexpr size_t kFirstCounterPage = 3;

    int map(Page& at, size_t pages, long descriptor);
    int open_ring(const Shape& shape);

    Page* start_;
    size_t bytes_;
    size_t group_pages_;
    int ring_;  // 0 for none
    uint64_t ring_limit_;
    bool ring_counts_exactly_;
};

}  // namespace perfregion
