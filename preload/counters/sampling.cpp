// Sampling a thread's counters. While nothing goes wrong, every sample takes the same instructions.
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "common/events/simulated.hpp"
#include "preload/counters/counters.hpp"
#include "preload/support/descriptors.hpp"

namespace perfregion {

bool Counters::verify(uint32_t group) {
    if (working() && !descriptors::is_ours(groups_[group].fds[0])) state_ = State::closed;
    return working();
}

[[gnu::always_inline]] inline void Counters::read_verified(uint32_t group, uint64_t* sample) {
    const long size = static_cast<long>((word::kValues + shape_->plan->groups[group].size) * sizeof *sample);
    // A short read means that a sibling was closed.
    if (sys::call(SYS_read, groups_[group].fds[0], sample + shape_->group_at[group], size) != size) {
        state_ = State::closed;
    }
}

[[gnu::noinline]] void Counters::read_without_descriptor(uint32_t group, uint64_t* sample) {
    const GroupPlan& plan = shape_->plan->groups[group];
    uint64_t* values = sample + shape_->group_at[group] + word::kValues;
    if (plan.source == Source::simulator) {
        simulator::request(simulator::kRead, reinterpret_cast<uintptr_t>(values), plan.size,
                           groups_[group].simulated);
        return;
    }
    rusage usage;  // NOLINT(cppcoreguidelines-pro-type-member-init): the kernel fills it
    sys::call(SYS_getrusage, RUSAGE_THREAD, &usage);
    *values = static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
}

[[gnu::always_inline]] inline void Counters::read_group(uint32_t group, uint64_t* sample) {
    if (groups_[group].fds[0] == 0) [[unlikely]]
        return read_without_descriptor(group, sample);
    if (!descriptors::is_ours(groups_[group].fds[0])) return void(state_ = State::closed);
    read_verified(group, sample);
}

[[gnu::always_inline]] inline void Counters::read_page_group(uint64_t* sample) {
    if (!try_pages(anchor_, mapped_, sample)) [[unlikely]]
        read_in_place_of_pages(sample);
}

// The pages outlive a descriptor that the program has closed.
[[gnu::noinline]] void Counters::retry_pages(uint64_t* sample) {
    for (int attempt = 0; attempt < 8; ++attempt) {
        if (try_pages(anchor_, mapped_, sample)) return;
    }
    state_ = State::closed;
}

[[gnu::noinline]] void Counters::read_in_place_of_pages(uint64_t* sample) {
    const int leader = groups_[0].fds[0];
    uint64_t* group = sample + word::kFirstGroup;
    const auto size = static_cast<long>((word::kValues + mapped_) * sizeof *group);
    const bool done = descriptors::is_ours(leader) && sys::call(SYS_read, leader, group, size) == size;
    const uint64_t waited = group[word::kEnabled] - group[word::kRunning];
    // The bracket's other end may have no times.
    group[word::kEnabled] = group[word::kRunning] = 0;
    ++fallbacks_;
    if (!done) return retry_pages(sample);
    if (waited != waited_ || page_at(anchor_, 0).index == 0) state_ = State::shared;
}

void Counters::refresh(PageView& view) const {
    if (mapped_ != 0 && !(working() && look_at_pages(anchor_, mapped_, waited_, view))) view.invalidate();
}

uint32_t Counters::disturbances() const {
    uint32_t sum = 0;
    for (uint32_t i = 0; by_page_ && i < mapped_; ++i) sum += page_at(anchor_, i).lock;
    return sum;
}

[[gnu::noinline]] void Counters::read_groups(const uint8_t* order, uint32_t count, uint64_t* sample) {
    for (const uint8_t* group = order; group != order + count; ++group) read_group(*group, sample);
}

[[gnu::noinline]] void Counters::switch_groups(const uint8_t* order, bool on) {
    for (const uint8_t* g = order; g != order + shape_->groups; ++g) {
        const Group& group = groups_[*g];
        if (group.fds[0] == 0) continue;  // getrusage
        if (!descriptors::is_ours(group.fds[0])) return void(state_ = State::closed);
        sys::call(SYS_ioctl, group.fds[0], group.requests[on ? 1 : 0], 0);
    }
}

void Counters::switch_off(uint64_t* sample) {
    const GroupPlan* plans = shape_->plan->groups;
    if (switched_on_) {
        switched_on_ = false;
        switch_groups(shape_->at_stop, false);
        for (uint32_t g = 0; g < shape_->groups && working(); ++g) {
            if (plans[g].source != Source::rusage) read_verified(g, at_rest_);
        }
    }
    for (uint32_t g = 0; g < shape_->groups; ++g) {
        if (plans[g].source == Source::rusage) read_group(g, at_rest_);
    }
    for (uint32_t w = word::kFirstGroup; w < shape_->words; ++w) sample[w] = at_rest_[w];
}

[[gnu::always_inline]] inline void Counters::switch_on(uint64_t* sample) {
    switch_off(sample);
    switched_on_ = true;
    if (working()) switch_groups(shape_->at_start, true);
}

void Counters::start(uint64_t* sample) {
    if (working()) {
        if (toggled_) {
            switch_on(sample);
        } else {
            read_groups(shape_->at_start, shape_->groups - (by_page_ ? 1 : 0), sample);
        }
    }
    sample[word::kTime] = clock_->ticks();
    arch::fence();
    if (by_page_ && working()) read_page_group(sample);
}

void Counters::stop(uint64_t* sample) {
    if (by_page_ && working()) read_page_group(sample);
    arch::fence();
    sample[word::kTime] = clock_->ticks();
    if (!working()) return;
    if (toggled_) return switch_off(sample);
    const uint32_t first = by_page_ ? 1 : 0;
    read_groups(shape_->at_stop + first, shape_->groups - first, sample);
}

}  // namespace perfregion
