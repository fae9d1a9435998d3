#include "events/trial.hpp"

#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <ctime>

#include "common/base/sys.hpp"

namespace perfregion {
namespace {

uint64_t now() {
    timespec time{};
    sys::call(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

}  // namespace

perf_event_attr attributes_of(const CounterSpec& counter) {
    perf_event_attr attr{};
    attr.size = sizeof attr;
    attr.type = counter.type;
    attr.config = counter.config;
    attr.config1 = counter.config1;
    attr.config2 = counter.config2;
    attr.exclude_user = counter.exclude_user;
    attr.exclude_kernel = counter.exclude_kernel;
    attr.exclude_hv = 1;
    attr.exclude_guest = 1;
    return attr;
}

int open_counter(const CounterSpec& counter, int leader, CountedThreads threads) {
    perf_event_attr attr = attributes_of(counter);
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.disabled = leader < 0;
    attr.inherit = threads.with_its_new_threads;
    attr.inherit_thread = threads.with_its_new_threads;
    return static_cast<int>(
        sys::call(SYS_perf_event_open, &attr, threads.thread, -1, leader, PERF_FLAG_FD_CLOEXEC));
}

int error_of_opening(const CounterSpec& counter) { return sys::File(open_counter(counter, -1)).error(); }

int TrialGroup::add(const CounterSpec& counter) {
    if (size_ == kMaxGroupSize) return EINVAL;
    const int descriptor = open_counter(counter, size_ == 0 ? -1 : descriptors_[0]);
    if (descriptor < 0) return -descriptor;
    if (size_ == 0) running_ = 0;
    descriptors_[size_++] = descriptor;
    return 0;
}

void TrialGroup::remove_last() { sys::call(SYS_close, descriptors_[--size_]); }

void TrialGroup::clear() {
    while (size_ != 0) remove_last();
}

bool TrialGroup::ran_since_last_asked() {
    uint64_t reading[3 + kMaxGroupSize]{};
    sys::call(SYS_read, descriptors_[0], reading, sizeof reading);
    const bool ran = reading[2] > running_;
    running_ = reading[2];
    return ran;
}

bool TrialGroup::runs(uint64_t nanoseconds) {
    const uint64_t until = nanoseconds == 0 ? 0 : now() + nanoseconds;
    sys::call(SYS_ioctl, descriptors_[0], PERF_EVENT_IOC_ENABLE);
    // Groups take turns only while the thread is on a CPU, so it cannot sleep.
    while (until != 0 && now() < until) continue;
    sys::call(SYS_ioctl, descriptors_[0], PERF_EVENT_IOC_DISABLE);
    return ran_since_last_asked();
}

UserRead TrialGroup::try_user_read() {
    const size_t page_size = getauxval(AT_PAGESZ);
    const volatile perf_event_mmap_page* pages[kMaxGroupSize];
    uint32_t mapped = 0;
    for (; mapped < size_; ++mapped) {
        const long address =
            sys::call(SYS_mmap, 0, page_size, PROT_READ, MAP_SHARED, descriptors_[mapped], 0);
        if (sys::failed(address)) break;
        pages[mapped] = reinterpret_cast<const perf_event_mmap_page*>(address);
    }
    const bool is_allowed = mapped == 0 || pages[0]->cap_user_rdpmc != 0;
    uint32_t readable = 0;
    sys::call(SYS_ioctl, descriptors_[0], PERF_EVENT_IOC_ENABLE);
    while (readable < mapped && pages[readable]->index != 0 && pages[readable]->cap_user_rdpmc != 0)
        ++readable;
    sys::call(SYS_ioctl, descriptors_[0], PERF_EVENT_IOC_DISABLE);
    for (uint32_t at = 0; at < mapped; ++at) sys::call(SYS_munmap, pages[at], page_size);

    // A clock too coarse to have ticked does not matter once the pages show the counters in place.
    if (readable == size_) return UserRead::works;
    if (is_allowed && !ran_since_last_asked()) return UserRead::hardware_shared;
    return readable < mapped ? UserRead::switched_off : UserRead::cannot_map;
}

}  // namespace perfregion
