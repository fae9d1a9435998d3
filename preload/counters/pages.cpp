#include "preload/counters/pages.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <optional>
#include <span>
#include <utility>

#include "preload/support/descriptors.hpp"

namespace perfregion {
namespace {

// Recording a fault makes it dearer, so the ring takes only so many. A plain counter has the rest.
constexpr uint64_t kRingBytes = 16 * Pages::kRecordBytes;

long open_alone(const perf_event_attr& attributes) {
    return sys::call(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

template <class Visit>
void for_each_fault_counter(const CounterPlan& plan, Visit visit) {
    for (const GroupPlan& group : std::span(plan.groups, plan.group_count)) {
        for (const CounterSpec& counter : std::span(group.counters, group.size)) {
            if (growth_of(counter) == Growth::with_faults) visit(counter);
        }
    }
}

}  // namespace

bool GroupView::look(Page* pages, uint32_t size, uint64_t* offsets) {
    leader = pages;
    leader_lock = pages->lock;
    lock_sum = leader_lock;
    for (uint32_t i = 0; i < size; ++i) {
        Page& page = page_at(pages, i);
        if (i != 0) lock_sum += page.lock;
        if (__builtin_sub_overflow(page.index, 1U, &indices[i])) return false;
        offsets[i] = static_cast<uint64_t>(page.offset);
    }
    return true;
}

int Pages::map(Page& at, size_t pages, long descriptor) {
    const size_t bytes = pages * getauxval(AT_PAGESZ);
    const long result = sys::call(SYS_mmap, &at, bytes, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor, 0);
    if (!sys::failed(result)) return 0;
    // The kernel has emptied that range before it refused, and another thread may have been given it since.
    const auto start = reinterpret_cast<uintptr_t>(std::exchange(start_, nullptr));
    const auto hole = reinterpret_cast<uintptr_t>(&at);
    sys::call(SYS_munmap, start, hole - start);
    sys::call(SYS_munmap, hole + bytes, start + bytes_ - (hole + bytes));
    return static_cast<int>(-result);
}

int Pages::reserve(const Shape& shape) {
    group_pages_ = shape.largest_hardware_group;
    bytes_ = (kFirstCounterPage + shape.plan->hardware_groups * group_pages_) * arch::kMaxPageSize;
    const long start = sys::call(SYS_mmap, nullptr, bytes_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sys::failed(start)) return static_cast<int>(-start);
    start_ = reinterpret_cast<Page*>(start);

    // A mapping keeps its event alive, so this one needs no descriptor.
    const sys::File dummy(open_alone(attributes_of(kDummyCounter)));
    if (!dummy) return dummy.error();
    const int error = map(*switch_page(), 1, dummy.fd());
    return error != 0 ? error : open_ring(shape);
}

int Pages::open_ring(const Shape& shape) {
    ring_limit_ = INT64_MAX;
    ring_counts_exactly_ = true;
    std::optional<CounterSpec> faults;
    for_each_fault_counter(*shape.plan, [&](const CounterSpec& counter) {
        if (faults || counter.config != PERF_COUNT_SW_PAGE_FAULTS) ring_counts_exactly_ = false;
        if (!faults) faults = counter;
        faults->exclude_user &= counter.exclude_user;
        faults->exclude_kernel &= counter.exclude_kernel;
    });
    if (!faults) return 0;
    if (!descriptors::have_room_for(1)) return EMFILE;

    perf_event_attr attributes = attributes_of(*faults);
    attributes.config = PERF_COUNT_SW_PAGE_FAULTS;
    attributes.sample_period = 1;
    attributes.disabled = 1;
    const int descriptor = descriptors::keep(open_alone(attributes));
    if (descriptor < 0) return -descriptor;
    ring_ = descriptor;
    ring_limit_ = 0;
    // Mapped read-only, it overwrites itself and never fills.
    return map(page_at(start_, kRingPage), 2, ring_);
}

int Pages::map_counter(uint32_t group, uint32_t member, int descriptor) {
    return map(page_at(of_group(group), member), 1, descriptor);
}

void Pages::unmap() {
    descriptors::release(std::exchange(ring_, 0));
    if (are_mapped()) sys::call(SYS_munmap, std::exchange(start_, nullptr), bytes_);
}

bool Pages::top_up_ring() {
    const uint64_t head = *ring_head();
    // The head passes the limit if the program has switched all of its events on.
    const uint64_t limit = std::max<uint64_t>(ring_limit_, head);
    if (limit - head > kRingBytes / 2) return true;
    if (!descriptors::is_ours(ring_)) return false;
    ring_limit_ = head + kRingBytes;
    return sys::call(SYS_ioctl, ring_, PERF_EVENT_IOC_REFRESH, (ring_limit_ - limit) / kRecordBytes) == 0;
}

}  // namespace perfregion
