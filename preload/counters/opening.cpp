// Opening, mapping and closing a thread's counters.
#include <sys/ioctl.h>

#include <algorithm>
#include <utility>

#include "preload/counters/counters.hpp"
#include "preload/counters/other_sources.hpp"
#include "preload/support/descriptors.hpp"

namespace perfregion {

using layout::ThreadProblem;

void Counters::prepare(const Shape& shape, const clock::Clock& clock, uint64_t* spare) {
    shape_ = &shape;
    clock_ = &clock;
    at_rest_ = spare;
}

int Counters::open_group(uint32_t group, const GroupPlan& plan) {
    int* fds = groups_[group].fds;
    groups_[group].requests[0] = PERF_EVENT_IOC_DISABLE;
    groups_[group].simulated = plan.source == Source::simulator ? simulated_numbers(plan) : 0;
    for (uint32_t i = 0; i < plan.size && has_descriptors(plan.source); ++i) {
        const int fd = descriptors::keep(open_counter(plan.counters[i], i == 0 ? -1 : fds[0]));
        if (fd < 0) return -fd;
        fds[i] = fd;
    }
    return 0;
}

int Counters::map_pages() {
    const CounterPlan& plan = *shape_->plan;
    int error = pages_.reserve(*shape_);
    for (uint32_t g = 0; g < plan.hardware_groups; ++g) {
        for (uint32_t i = 0; i < plan.groups[g].size && error == 0; ++i)
            error = pages_.map_counter(g, i, groups_[g].fds[i]);
    }
    if (error != 0) {
        pages_.unmap();
        return error;
    }
    // A mapping keeps its counter alive, so siblings can do without descriptors. Not every model of the
    // kernel knows that, so they only do when it matters.
    const bool are_scarce = descriptors::are_scarce();
    for (uint32_t g = 0; g < plan.hardware_groups; ++g) {
        for (uint32_t i = 1; i < plan.groups[g].size && are_scarce; ++i)
            descriptors::release(std::exchange(groups_[g].fds[i], 0));
        // Faulted in now, and not inside a region.
        for (uint32_t i = 0; i < shape_->largest_hardware_group; ++i)
            static_cast<void>(page_at(pages_.of_group(g), i).lock + 0);
    }
    return 0;
}

Counters::Opened Counters::fail_to_open(int error) {
    close();
    const bool lacks_descriptors = error == EMFILE || error == ENFILE;
    return {lacks_descriptors ? ThreadProblem::no_descriptors : ThreadProblem::open_failed, error};
}

Counters::Opened Counters::open(bool use_pages) {
    const CounterPlan& plan = *shape_->plan;
    unsigned wanted = 0;
    for (uint32_t g = 0; g < shape_->groups; ++g) {
        if (has_descriptors(plan.groups[g].source)) wanted += plan.groups[g].size;
    }
    if (wanted != 0 && !descriptors::have_room_for(wanted)) return {ThreadProblem::no_descriptors, EMFILE};
    for (uint32_t g = 0; g < shape_->groups; ++g) {
        if (const int error = open_group(g, plan.groups[g])) return fail_to_open(error);
    }

    const int map_error = use_pages ? map_pages() : 0;
    state_ = State::working;
    toggled_ = plan.mode == Mode::ioctl;
    is_special_ = toggled_;
    std::fill_n(at_rest_, shape_->words, 0);
    count_only(kAllTurns);
    set_by_page(true);
    return {map_error != 0 ? ThreadProblem::map_failed : ThreadProblem::none, map_error};
}

int Counters::open_own_part() {
    static constexpr GroupPlan kTimer{
        .source = Source::software, .turn = 0, .core_type = 0, .size = 1, .counters = {kDummyCounter}};
    for (uint32_t g = 0; g < shape_->groups; ++g) {
        const bool is_hardware = shape_->plan->groups[g].source == Source::hardware;
        if (is_hardware && g != 0) continue;
        const GroupPlan& plan = is_hardware ? kTimer : shape_->plan->groups[g];
        if (has_descriptors(plan.source) && !descriptors::have_room_for(plan.size)) return EMFILE;
        if (const int error = open_group(g, plan)) return error;
        if (has_descriptors(plan.source)) sys::call(SYS_ioctl, groups_[g].fds[0], PERF_EVENT_IOC_ENABLE, 0);
    }
    return 0;
}

Counters::Opened Counters::join(Team& team) {
    if (const int error = team.open(*shape_)) return fail_to_open(error);
    if (const int error = open_own_part()) return fail_to_open(error);
    team_ = &team;
    team_generation_ = team.generation();
    is_special_ = true;
    state_ = State::working;
    return {ThreadProblem::none, 0};
}

void Counters::close() {
    for (uint32_t g = 0; g < shape_->groups; ++g) {
        for (uint32_t i = 0; i < shape_->plan->groups[g].size; ++i) {
            if (!borrowed_) descriptors::release(groups_[g].fds[i]);
            groups_[g].fds[i] = 0;
        }
    }
    pages_.unmap();
    state_ = State::absent;
    team_ = nullptr;
    toggled_ = is_special_ = switched_on_ = by_page_ = only_pages_left_ = false;
}

void Counters::borrow(const Counters& owner) {
    borrowed_ = true;
    if (!owner.working() || owner.toggled_) return;
    std::copy_n(owner.groups_, shape_->groups, groups_);
    team_ = owner.team_;
    team_generation_ = owner.team_generation_;
    is_special_ = owner.is_special_;
    state_ = State::working;
}

void Counters::top_up_ring() {
    if (working() && !pages_.top_up_ring()) state_ = State::closed;
}

void Counters::restart_software_groups() {
    if (team_ != nullptr) team_->restart_software_groups();
    for (uint32_t g = 0; g < shape_->groups && !toggled_; ++g) {
        const GroupPlan& plan = shape_->plan->groups[g];
        if (plan.source != Source::software || plan.size == 1 || !descriptors::is_ours(groups_[g].fds[0]))
            continue;
        sys::call(SYS_ioctl, groups_[g].fds[0], PERF_EVENT_IOC_DISABLE, 0);
        sys::call(SYS_ioctl, groups_[g].fds[0], PERF_EVENT_IOC_ENABLE, 0);
    }
}

void Counters::count_only(uint32_t turn) {
    if (counts_alone_) team_->give_hardware_to(turn);
    if (team_ != nullptr) return;  // the other threads must go on counting
    // Those that go off come first, to make room. Hardware goes on last.
    for (const bool on : {false, true}) {
        for (uint32_t g = shape_->groups; g-- != 0;) {
            const GroupPlan& plan = shape_->plan->groups[g];
            const bool counts = plan.source == Source::hardware ? has_turn(plan, turn) : turn != kNoTurn;
            if (on != counts) continue;
            groups_[g].requests[1] = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;
            if (!toggled_ && has_descriptors(plan.source) && verify(g)) {
                sys::call(SYS_ioctl, groups_[g].fds[0], groups_[g].requests[1], 0);
            }
        }
    }
}

}  // namespace perfregion
