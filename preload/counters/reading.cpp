// Reading a thread's counters with system calls. While nothing goes wrong, every snapshot takes the same
// instructions.
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "events/simulated.hpp"
#include "preload/counters/counters.hpp"
#include "preload/support/descriptors.hpp"

namespace perfregion {

bool Counters::verify(uint32_t group) {
    if (working() && !descriptors::is_ours(groups_[group].fds[0])) state_ = State::closed;
    return working();
}

[[gnu::always_inline]] inline void Counters::read_verified(uint32_t group, uint64_t* snapshot) {
    const long size =
        static_cast<long>((word::kValues + shape_->plan->groups[group].size) * sizeof *snapshot);
    // A short read means that a sibling was closed.
    if (sys::call(SYS_read, groups_[group].fds[0], snapshot + shape_->group_at[group], size) != size) {
        state_ = State::closed;
    }
}

[[gnu::noinline]] void Counters::read_without_descriptor(uint32_t group, uint64_t* snapshot) {
    const GroupPlan& plan = shape_->plan->groups[group];
    uint64_t* values = snapshot + shape_->group_at[group] + word::kValues;
    if (plan.source == Source::simulator) {
        simulator::request(simulator::kRead, reinterpret_cast<uintptr_t>(values), plan.size,
                           groups_[group].simulated);
        return;
    }
    rusage usage;  // NOLINT(cppcoreguidelines-pro-type-member-init): the kernel fills it
    if (sys::call(SYS_getrusage, RUSAGE_THREAD, &usage) != 0) {
        state_ = State::closed;
        return;
    }
    *values = static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
    snapshot[shape_->group_at[group] + word::kEnabled] = 0;
    snapshot[shape_->group_at[group] + word::kRunning] = 0;
}

// The pages outlive a descriptor that the program has closed, and serve if there are no other events.
[[gnu::noinline]] void Counters::read_closed_group(uint64_t* snapshot) {
    const bool pages_suffice = by_page_ && shape_->hardware == 1 && shape_->groups == 1;
    const uint32_t size = shape_->largest_hardware_group;
    uint64_t* group = snapshot + word::kFirstGroup;
    for (int attempt = 0; pages_suffice && attempt < 8; ++attempt) {
        Page* pages = pages_.of_group(0);
        GroupView view;  // NOLINT(cppcoreguidelines-pro-type-member-init): look() fills it
        uint64_t raw[kMaxGroupSize];
        if (!view.look(pages, size, group + word::kValues) || !view.indices_hold(pages)) continue;
        view.read_counters(size, raw);
        // These date from the last switch, but their difference is current.
        group[word::kEnabled] = pages->time_enabled;
        group[word::kRunning] = pages->time_running;
        if (!view.locks_hold(pages, size)) continue;
        for (uint32_t i = 0; i < size; ++i)
            group[word::kValues + i] += sign_extended(raw[i], counter_mask(page_at(pages, i)));
        only_pages_left_ = true;
        return;
    }
    state_ = State::closed;
}

[[gnu::always_inline]] inline void Counters::read_group(uint32_t group, uint64_t* snapshot) {
    if (groups_[group].fds[0] == 0) [[unlikely]]
        return read_without_descriptor(group, snapshot);
    if (!descriptors::is_ours(groups_[group].fds[0])) [[unlikely]]
        return read_closed_group(snapshot);
    read_verified(group, snapshot);
}

[[gnu::noinline]] void Counters::read_groups(const uint8_t* order, uint64_t* snapshot) {
    for (const uint8_t* group = order; group != order + shape_->groups; ++group) read_group(*group, snapshot);
}

[[gnu::noinline]] void Counters::switch_groups(const uint8_t* order, bool on) {
    for (const uint8_t* g = order; g != order + shape_->groups; ++g) {
        const Group& group = groups_[*g];
        if (group.fds[0] == 0) continue;  // getrusage
        if (!descriptors::is_ours(group.fds[0])) return void(state_ = State::closed);
        sys::call(SYS_ioctl, group.fds[0], group.requests[on ? 1 : 0], 0);
    }
}

void Counters::switch_off(uint64_t* snapshot) {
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
    for (uint32_t w = word::kFirstGroup; w < shape_->words; ++w) snapshot[w] = at_rest_[w];
}

[[gnu::always_inline]] inline void Counters::switch_on(uint64_t* snapshot) {
    switch_off(snapshot);
    switched_on_ = true;
    if (working()) switch_groups(shape_->at_start, true);
}

void Counters::start(uint64_t* snapshot) {
    arch::await_stores();
    if (working()) toggled_ ? switch_on(snapshot) : read_groups(shape_->at_start, snapshot);
    arch::fence();
    snapshot[word::kTime] = clock_->ticks();
    if (toggled_) {
        ticks_off_ += snapshot[word::kTime] - off_since_;
        snapshot[word::kTicksOff] = ticks_off_;
    }
    arch::fence();
}

void Counters::stop(uint64_t* snapshot) {
    arch::await_loads();
    arch::fence();
    snapshot[word::kTime] = clock_->ticks();
    arch::await_ticks();
    if (!working()) return;
    if (!toggled_) return read_groups(shape_->at_stop, snapshot);
    if (switched_on_) off_since_ = snapshot[word::kTime];
    switch_off(snapshot);
    snapshot[word::kTicksOff] = ticks_off_;
}

}  // namespace perfregion
