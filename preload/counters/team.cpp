#include "preload/counters/team.hpp"

#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>

#include "events/simulated.hpp"
#include "preload/counters/other_sources.hpp"
#include "preload/support/descriptors.hpp"
#include "preload/support/memory.hpp"
#include "preload/support/thread_list.hpp"

namespace perfregion {
namespace {

// The kernel refuses to add up a group while a thread that is ending has lost only some of its members.
[[gnu::noinline]] long read_once_threads_have_ended(int descriptor, uint64_t* words, long size) {
    constexpr int kPromptTries = 20;
    constexpr int kMostTries = 10'000;
    constexpr timespec kWait{0, 50'000};
    long result = -ECHILD;
    for (int attempt = 0; attempt < kMostTries && result == -ECHILD; ++attempt) {
        if (attempt >= kPromptTries) sys::call(SYS_nanosleep, &kWait, nullptr);
        result = sys::call(SYS_read, descriptor, words, size);
    }
    return result;
}

std::span<int> map_room_for_descriptors() {
    constexpr size_t kMostDescriptors = 65536;
    auto* room = static_cast<int*>(map_memory(kMostDescriptors * sizeof(int)));
    return {room, room != nullptr ? kMostDescriptors : 0};
}

bool read_sum(int descriptor, uint64_t* words, long size) {
    if (!descriptors::is_ours(descriptor)) return false;
    const long result = sys::call(SYS_read, descriptor, words, size);
    if (result != -ECHILD) return result == size;
    return read_once_threads_have_ended(descriptor, words, size) == size;
}

}  // namespace

void Team::prepare(const Shape& shape) {
    shape_ = &shape;
    stride_ = 0;
    for (uint32_t g = 0; g < shape.groups; ++g) {
        leader_at_[g] = stride_;
        if (has_descriptors(shape.plan->groups[g].source)) stride_ += shape.plan->groups[g].size;
    }
}

// Adds all of its descriptors, or none.
int Team::add_founder(CountedThreads founder) {
    if (descriptor_count_ + stride_ > descriptors_.size()) return EMFILE;
    if (stride_ != 0 && !descriptors::have_room_for(stride_)) return EMFILE;
    int* const first = descriptors_.data() + descriptor_count_;
    int* next = first;
    for (uint32_t g = 0; g < shape_->groups; ++g) {
        const GroupPlan& group = shape_->plan->groups[g];
        for (uint32_t i = 0; i < group.size && has_descriptors(group.source); ++i) {
            const int leader = i == 0 ? -1 : first[leader_at_[g]];
            const int descriptor = descriptors::keep(open_counter(group.counters[i], leader, founder));
            if (descriptor < 0) {
                std::for_each(first, next, descriptors::release);
                return -descriptor;
            }
            *next++ = descriptor;
        }
    }
    descriptor_count_ += stride_;
    ++founders_;
    return 0;
}

int Team::add_founders(std::span<const int> threads) {
    const auto self = static_cast<int>(sys::call(SYS_gettid));
    for (const int thread : threads) {
        const int error = add_founder({.thread = thread == self ? 0 : thread, .with_its_new_threads = true});
        const bool has_ended = error == ESRCH;
        if (error != 0 && !has_ended) return error;
    }
    return 0;
}

// A thread that begins meanwhile may have got all of its parent's counters, or some, or none. So all begins
// anew.
int Team::open_for_each_thread() {
    constexpr int kTries = 32;
    for (int attempt = 0; attempt < kTries; ++attempt) {
        const ThreadList before;
        if (before.error() != 0) return before.error();
        const int error = add_founders(before.ids());
        if (error != 0) return error;
        const ThreadList after;
        if (after.error() != 0) return after.error();
        if (before.has_all_of(after)) return 0;
        close();
    }
    return EAGAIN;
}

int Team::open(const Shape& shape) {
    if (works()) return 0;
    close();
    if (descriptors_.empty()) descriptors_ = map_room_for_descriptors();
    if (descriptors_.empty()) return ENOMEM;
    prepare(shape);
    sum_mask_ = UINT64_MAX;
    rusage_subject_ = RUSAGE_SELF;
    simulator_request_ = simulator::kReadAllThreads;
    if (const int error = stride_ != 0 ? open_for_each_thread() : 0) {
        close();
        return error;
    }
    start_counting();
    is_open_ = true;
    return 0;
}

int Team::open_in_place_of(const Team& team, std::span<int> room_for_descriptors) {
    descriptors_ = room_for_descriptors;
    prepare(*team.shape_);
    if (const int error = add_founder({})) return error;
    founders_ = team.founders_;
    stride_ = 0;
    sum_mask_ = 0;
    rusage_subject_ = RUSAGE_THREAD;
    simulator_request_ = simulator::kRead;
    start_counting();
    is_open_ = true;
    return 0;
}

void Team::close() {
    ++generation_;
    std::for_each_n(descriptors_.begin(), descriptor_count_, descriptors::release);
    descriptor_count_ = 0;
    founders_ = 0;
    is_open_ = false;
}

bool Team::works() const {
    uint64_t snapshot[Shape::kMaxWords];
    return is_open_ && read(shape_->at_stop, snapshot, generation());
}

void Team::switch_group(uint32_t group, bool on) const {
    if (!has_descriptors(shape_->plan->groups[group].source)) return;
    for (uint32_t founder = 0; founder < founders_; ++founder) {
        const int leader = descriptors_[founder * stride_ + leader_at_[group]];
        if (descriptors::is_ours(leader))
            sys::call(SYS_ioctl, leader, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
}

void Team::start_counting() const {
    for (uint32_t g = shape_->groups; g-- != 0;) switch_group(g, true);
}

void Team::give_hardware_to(uint32_t turn) const {
    // Those that go off come first, to make room.
    for (const bool on : {false, true}) {
        for (uint32_t g = 0; g < shape_->plan->hardware_groups; ++g) {
            if (on == has_turn(shape_->plan->groups[g], turn)) switch_group(g, on);
        }
    }
}

void Team::restart_software_groups() const {
    for (uint32_t g = shape_->plan->hardware_groups; g < shape_->groups; ++g) {
        switch_group(g, false);
        switch_group(g, true);
    }
}

// The founders come in the same order at both ends, so that the bracket is as long under one as under
// another.
bool Team::read_group(uint32_t group, uint64_t* words) const {
    const GroupPlan& plan = shape_->plan->groups[group];
    if (plan.source == Source::rusage) return read_context_switches(rusage_subject_, words);
    if (plan.source == Source::simulator) {
        read_simulated(simulator_request_, plan.size, simulated_numbers(plan), words);
        return true;
    }
    const uint32_t size = word::kValues + plan.size;
    uint64_t sum_mask = 0;
    for (uint32_t founder = 0; founder < founders_; ++founder) {
        uint64_t part[word::kValues + kMaxGroupSize];
        const int leader = descriptors_[founder * stride_ + leader_at_[group]];
        if (!read_sum(leader, part, static_cast<long>(size * sizeof *part))) return false;
        for (uint32_t w = 0; w < size; ++w) words[w] = (words[w] & sum_mask) + part[w];
        sum_mask = sum_mask_;
    }
    return true;
}

bool Team::read(const uint8_t* order, uint64_t* snapshot, uint32_t generation) const {
    return read_some({order, shape_->groups}, snapshot, generation);
}

// Another thread may close the counters meanwhile, and give their numbers to others.
bool Team::read_some(std::span<const uint8_t> groups, uint64_t* snapshot, uint32_t generation) const {
    if (generation != this->generation()) return false;
    for (const uint8_t group : groups) {
        if (!read_group(group, snapshot + shape_->group_at[group])) return false;
    }
    return generation == this->generation();
}

}  // namespace perfregion
