// Reading a thread's counters with system calls. While nothing goes wrong, every snapshot takes the same
// instructions.
#include <sys/ioctl.h>

#include "preload/counters/counters.hpp"
#include "preload/counters/other_sources.hpp"
#include "preload/counters/overlap.hpp"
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
    uint64_t* words = snapshot + shape_->group_at[group];
    if (plan.source == Source::simulator)
        return read_simulated(simulator::kRead, plan.size, groups_[group].simulated, words);
    if (!read_context_switches(RUSAGE_THREAD, words)) state_ = State::closed;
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

void Counters::read_own_part(uint64_t* snapshot) {
    uint64_t* own = snapshot + shape_->own_part_at;
    if (shape_->hardware != 0) {
        constexpr long kTimerBytes = (word::kValues + 1) * sizeof *own;
        const int timer = groups_[0].fds[0];
        if (!verify(0) || sys::call(SYS_read, timer, own + word::kFirstGroup, kTimerBytes) != kTimerBytes)
            state_ = State::closed;
    }
    for (uint32_t g = shape_->plan->hardware_groups; g < shape_->groups; ++g) read_group(g, own);
    snapshot[shape_->others_markers_at()] = overlap::markers_of_other_threads();
    snapshot[shape_->team_reads_at() + team_reads::kCpuAtOwnPart] = cpu_in_team_reads_;
}

// By the own part's first group, or 0. The thread's CPU clock would not do: unlike task-clock, it leaves out
// the time that a hypervisor takes.
uint64_t Counters::read_time_on_cpu() {
    if (shape_->timer_groups == 0 || !verify(0)) return 0;
    uint64_t words[word::kValues + kMaxGroupSize];
    if (sys::call(SYS_read, groups_[0].fds[0], words, sizeof words) > 0) return words[word::kEnabled];
    state_ = State::closed;
    return 0;
}

void Counters::read_team_groups(std::span<const uint8_t> groups, uint64_t* snapshot) {
    if (groups.empty()) return;
    const uint64_t ticks_before = clock_->ticks();
    const uint64_t cpu_before = read_time_on_cpu();
    if (!team_->read_some(groups, snapshot, team_generation_)) state_ = State::closed;
    cpu_in_team_reads_ += excess(read_time_on_cpu(), cpu_before);
    ticks_in_team_reads_ += excess(clock_->ticks(), ticks_before);
}

// The kernel reads the oldest thread first. So this one's clocks are taken to be read as their read begins;
// the time for any older thread is about the same at both ends of a call.
void Counters::read_team(const uint8_t* order, uint32_t before_clocks, uint64_t* snapshot) {
    const std::span groups(order, shape_->groups);
    read_team_groups(groups.first(before_clocks), snapshot);
    snapshot[shape_->team_reads_at() + team_reads::kCpuAtClocks] = cpu_in_team_reads_;
    read_team_groups(groups.subspan(before_clocks), snapshot);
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

[[gnu::noinline]] void Counters::start_specially(uint64_t* snapshot) {
    if (toggled_) return switch_on(snapshot);
    read_own_part(snapshot);
    read_team(shape_->at_start, shape_->before_clocks_at_start, snapshot);
    snapshot[shape_->team_reads_at() + team_reads::kTicksAtTime] = ticks_in_team_reads_;
}

[[gnu::noinline]] void Counters::stop_specially(uint64_t* snapshot) {
    if (!toggled_) {
        snapshot[shape_->team_reads_at() + team_reads::kTicksAtTime] = ticks_in_team_reads_;
        read_team(shape_->at_stop, shape_->before_clocks_at_stop, snapshot);
        return read_own_part(snapshot);
    }
    if (switched_on_) off_since_ = snapshot[word::kTime];
    switch_off(snapshot);
    snapshot[word::kTicksOff] = ticks_off_;
}

void Counters::start(uint64_t* snapshot) {
    arch::await_stores();
    if (working()) is_special_ ? start_specially(snapshot) : read_groups(shape_->at_start, snapshot);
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
    if (!is_special_) return read_groups(shape_->at_stop, snapshot);
    stop_specially(snapshot);
}

}  // namespace perfregion
