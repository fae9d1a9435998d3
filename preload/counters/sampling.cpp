// Sampling a thread's counters. While nothing goes wrong, every sample takes the same instructions.
// Group 0, which is hardware if any is, is read last at a start and first at a stop.
#include <sys/ioctl.h>
#include <sys/resource.h>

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

[[gnu::always_inline]] inline void Counters::read_group(uint32_t group, uint64_t* sample) {
    if (shape_->plan->groups[group].source == Source::rusage) [[unlikely]] {
        rusage usage;  // NOLINT(cppcoreguidelines-pro-type-member-init): the kernel fills it
        sys::call(SYS_getrusage, RUSAGE_THREAD, &usage);
        sample[shape_->group_at[group] + word::kValues] =
            static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
    } else if (descriptors::is_ours(groups_[group].fds[0])) {
        read_verified(group, sample);
    } else {
        state_ = State::closed;
    }
}

[[gnu::always_inline]] inline void Counters::read_page_group(uint64_t* sample) {
    uint64_t waited = 0;
    const PageRead result = read_pages(anchor_, mapped_, view_, sample + word::kPageValues, waited);
    view_is_good_ = result == PageRead::done && waited == waited_;
    if (!view_is_good_) [[unlikely]]
        read_page_group_slowly(sample);
}

// read() cannot be interrupted. Its times are dropped, since the bracket's other end may have none.
[[gnu::noinline]] void Counters::read_page_group_slowly(uint64_t* sample) {
    ++fallbacks_;
    uint64_t* group = sample + word::kFirstGroup;
    uint64_t waited = 0;
    if (descriptors::is_ours(groups_[0].fds[0])) {
        read_verified(0, sample);
        waited = group[word::kEnabled] - group[word::kRunning];
        group[word::kEnabled] = group[word::kRunning] = 0;
        // Also if user access was switched off meanwhile.
        if (page_at(anchor_, 0).index == 0) waited = ~waited_;
    } else {
        PageRead result = PageRead::interrupted;
        for (int attempt = 0; attempt < 8 && result == PageRead::interrupted; ++attempt) {
            result = read_pages(anchor_, mapped_, view_, sample + word::kPageValues, waited);
        }
        if (result != PageRead::done) state_ = State::closed;
    }
    if (working() && waited != waited_) state_ = State::shared;
}

void Counters::switch_off(uint64_t* sample) {
    const GroupPlan* plans = shape_->plan->groups;
    if (switched_on_) {
        switched_on_ = false;
        for (uint32_t g = 0; g < shape_->groups; ++g) {
            if (plans[g].source == Source::rusage) continue;
            if (!descriptors::is_ours(groups_[g].fds[0])) state_ = State::closed;
            if (working()) sys::call(SYS_ioctl, groups_[g].fds[0], PERF_EVENT_IOC_DISABLE, 0);
        }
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
    for (uint32_t g = shape_->groups; g-- != 0;) {
        const int leader = groups_[g].fds[0];
        if (leader != 0 && verify(g)) sys::call(SYS_ioctl, leader, groups_[g].on_request, 0);
    }
}

void Counters::start(uint64_t* sample) {
    if (working()) {
        if (toggled_) {
            switch_on(sample);
        } else {
            for (uint32_t g = shape_->groups; g-- != (by_page_ ? 1U : 0U);) read_group(g, sample);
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
    for (uint32_t g = by_page_ ? 1 : 0; g < shape_->groups; ++g) read_group(g, sample);
}

}  // namespace perfregion
