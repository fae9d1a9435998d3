#include "preload/counters/view.hpp"

#include <algorithm>
#include <utility>

namespace perfregion {
namespace {

constexpr uint32_t kNoGroup = UINT32_MAX;

// Calls visit(counter, word) for each counter of the groups in `set`, with its word in a snapshot.
template <class Visit>
void for_each_counter(const Shape& shape, GroupSet set, Visit visit) {
    for (uint32_t g = 0; g < shape.groups; ++g) {
        const GroupPlan& group = shape.plan->groups[g];
        for (uint32_t i = 0; i < group.size && (set >> g & 1) != 0; ++i)
            visit(group.counters[i], shape.group_at[g] + word::kValues + i);
    }
}

GroupSet software_of(const Shape& shape) { return (kNoHardware - 1) & ~shape.hardware; }

}  // namespace

void View::prepare(Counters& counters, uint64_t* snapshots) {
    const uint32_t words = counters.shape().words;
    counters_ = &counters;
    base_ = snapshots;
    answer_ = snapshots + words;
    scratch_ = snapshots + 2 * words;
}

void View::reset() {
    const Shape& shape = counters_->shape();
    const Pages& pages = counters_->pages();
    size_ = shape.largest_hardware_group;
    head_ = pages.ring_head();
    group.leader = size_ != 0 ? pages.of_group(0) : pages.switch_page();
    group.invalidate();
    ask_at_stop(answer_);
    std::copy_n(answer_, shape.words, base_);
    base_head_ = asked_head_;
    latest_ticks_ = base_[word::kTime];
    terms[layout::kTimeColumn].scale = counters_->clock().scale();
    running_ = software_of(shape);
    is_frozen_ = false;
    has_new_answer_ = false;
}

uint64_t View::nanoseconds_until(uint64_t ticks) const {
    return scaled(excess(ticks, base_[word::kTime]), terms[layout::kTimeColumn].scale);
}

void View::expand(const uint64_t* raw_snapshot, uint64_t* snapshot) {
    const Shape& shape = counters_->shape();
    uint64_t read[raw::kMaxWords];
    read[raw::kTicks] = raw_snapshot[raw::kTicks];
    read[raw::kHead] = raw_snapshot[raw::kHead];
    for (uint32_t w = raw::kCounters; w < raw::kCounters + size_; ++w)
        read[w] = *static_cast<const volatile uint64_t*>(&raw_snapshot[w]);
    latest_ticks_ = std::max(latest_ticks_, read[raw::kTicks]);
    const uint64_t elapsed = nanoseconds_until(read[raw::kTicks]);
    const uint64_t software_growth[] = {elapsed, (read[raw::kHead] - base_head_) / Pages::kRecordBytes};

    snapshot[word::kTime] = read[raw::kTicks];
    snapshot[word::kSwitches] = base_[word::kSwitches];
    for (uint32_t g = 0; g < shape.groups; ++g) {
        const GroupPlan& plan = shape.plan->groups[g];
        const uint64_t* from = base_ + shape.group_at[g];
        uint64_t* to = snapshot + shape.group_at[g];
        const bool runs = (running_ >> g & 1) != 0;
        to[word::kEnabled] = from[word::kEnabled] + elapsed;
        to[word::kRunning] = from[word::kRunning] + (runs ? elapsed : 0);
        for (uint32_t i = 0; i < plan.size; ++i) {
            const Term& term = terms[plan.counters[i].column];
            uint64_t value = from[word::kValues + i];
            if (runs && plan.source == Source::hardware) {
                value += sign_extended(read[term.word], term.mask);
            } else if (runs) {
                value += software_growth[term.word] & term.mask;
            }
            to[word::kValues + i] = value;
        }
    }
}

void View::ask_at_stop(uint64_t* snapshot) {
    asked_head_ = *head_;
    snapshot[word::kSwitches] = counters_->pages().switch_page()->lock;
    counters_->stop(snapshot);
}

void View::ask_at_start(uint64_t* snapshot) {
    asked_head_ = *head_;
    group.invalidate();
    snapshot[word::kSwitches] = counters_->pages().switch_page()->lock;
    counters_->start(snapshot);
}

// The kernel's clock and ours drift apart, and are read at slightly different moments. So its times count
// only where ours cannot tell, and never take back what an earlier snapshot has said.
void View::adopt(uint64_t* snapshot) {
    const Shape& shape = counters_->shape();
    const bool was_interrupted = was_interrupted_;
    was_interrupted_ = false;
    must_ask_again_ |= was_interrupted;
    const bool switched = was_interrupted || snapshot[word::kSwitches] != answer_[word::kSwitches];
    const uint64_t by_kernel = shape.nanoseconds_on_cpu(answer_, snapshot);
    const uint64_t known = nanoseconds_until(latest_ticks_);
    const uint64_t most = std::max(known, nanoseconds_until(snapshot[word::kTime]));
    const bool is_timed = counters_->tell_time_on_cpu();
    const uint64_t on_cpu = switched && is_timed ? std::clamp(by_kernel, known, most) : most;
    is_frozen_ = is_timed && by_kernel == 0;

    for (uint32_t g = 0; g < shape.groups; ++g) {
        const layout::GroupTotal times = shape.times(answer_, snapshot, g);
        const uint64_t waited = std::min(excess(times.enabled, times.running), on_cpu - known);
        const uint64_t ran =
            (running_ >> g & 1) != 0 ? on_cpu - waited : std::min(times.running, on_cpu - known);
        const uint32_t at = shape.group_at[g];
        answer_[at + word::kEnabled] =
            std::exchange(snapshot[at + word::kEnabled], base_[at + word::kEnabled] + on_cpu);
        answer_[at + word::kRunning] =
            std::exchange(snapshot[at + word::kRunning], base_[at + word::kRunning] + ran);
    }
    const uint64_t faults_in_ring =
        counters_->pages().ring_counts_exactly() ? (asked_head_ - base_head_) / Pages::kRecordBytes : 0;
    for_each_counter(shape, software_of(shape), [&](const CounterSpec& counter, uint32_t at) {
        if (growth_of(counter) == Growth::with_time) snapshot[at] = base_[at] + on_cpu;
        if (growth_of(counter) != Growth::with_faults) return;
        const uint64_t faults = std::max(snapshot[at] - answer_[at], faults_in_ring);
        answer_[at] = std::exchange(snapshot[at], base_[at] + faults);
    });
    answer_[word::kSwitches] =
        std::exchange(snapshot[word::kSwitches], base_[word::kSwitches] + (switched ? 1 : 0));
    std::copy_n(snapshot, shape.words, base_);
    latest_ticks_ = base_[word::kTime];
    base_head_ = asked_head_;
    has_new_answer_ = true;
    group.invalidate();
}

void View::expand_with_kernel(const uint64_t* raw_snapshot, uint64_t* snapshot) {
    const Shape& shape = counters_->shape();
    const uint64_t latest = latest_ticks_;
    expand(raw_snapshot, scratch_);
    latest_ticks_ = latest;
    ask_at_stop(snapshot);
    snapshot[word::kTime] = scratch_[word::kTime];
    for_each_counter(shape, running_ & shape.hardware,
                     [&](const CounterSpec&, uint32_t at) { snapshot[at] = scratch_[at]; });
    adopt(snapshot);
}

bool View::is_current() const {
    return is_complete_ && group.leader->lock == group.leader_lock && group.locks_hold(group.leader, size_) &&
           *head_ <= last_head_;
}

void View::interrupt() {
    was_interrupted_ = true;
    group.invalidate();
}

bool View::changed_since_asked() const {
    return counters_->pages().switch_page()->lock != answer_[word::kSwitches] || *head_ != base_head_;
}

// Afterwards nothing has happened since the base that a raw snapshot would not tell.
void View::catch_up() {
    counters_->top_up_ring();
    // A second answer also tells whether the events are switched off.
    bool must_ask = !has_new_answer_ || !is_complete_ || must_ask_again_;
    for (int attempt = 0; attempt < 2 && (must_ask || changed_since_asked()); ++attempt) {
        must_ask_again_ = false;
        ask_at_stop(scratch_);
        adopt(scratch_);
        must_ask = must_ask_again_;
    }
    has_new_answer_ = false;
    // Under a tracer each system call is a switch, so no answer is ever current. This one was a moment ago.
    const uint32_t lock = counters_->pages().switch_page()->lock;
    if (std::exchange(answer_[word::kSwitches], lock) == lock) return;
    ++base_[word::kSwitches];
    base_[word::kTime] = counters_->clock().ticks();
    latest_ticks_ = base_[word::kTime];
}

// False if there are several: they were planned not to fit together.
bool View::find_running_group(uint32_t& found) {
    const Shape& shape = counters_->shape();
    found = kNoGroup;
    running_ = software_of(shape);
    for (uint32_t g = 0; g < shape.plan->hardware_groups; ++g) {
        if (counters_->pages().of_group(g)->index == 0) continue;
        running_ |= 1UL << g;
        if (std::exchange(found, g) != kNoGroup) return false;
    }
    if (found == kNoGroup) running_ |= kNoHardware;
    if (is_frozen_) running_ = 0;
    return true;
}

void View::set_terms() {
    const Shape& shape = counters_->shape();
    const uint64_t clock_scale = is_frozen_ ? 0 : counters_->clock().scale();
    counted_ = shape.columns_in(running_) | 1U << layout::kTimeColumn;
    std::fill_n(terms, shape.columns, Term{});
    terms[layout::kTimeColumn].scale = clock_scale;
    for_each_counter(shape, software_of(shape), [&](const CounterSpec& counter, uint32_t) {
        const Growth growth = growth_of(counter);
        Term& term = terms[counter.column];
        if (growth == Growth::with_time) term = {UINT64_MAX, clock_scale, raw::kTicks};
        if (growth == Growth::with_faults) term = {UINT64_MAX, kUnitScale / Pages::kRecordBytes, raw::kHead};
        if (growth == Growth::unknown) is_complete_ = false;
    });
    for (uint32_t g = 0; g < shape.plan->hardware_groups; ++g) {
        const GroupPlan& plan = shape.plan->groups[g];
        for (uint32_t i = 0; i < plan.size && (running_ >> g & 1) != 0; ++i) {
            const uint64_t mask = counter_mask(page_at(counters_->pages().of_group(g), i));
            terms[plan.counters[i].column] = {mask, kUnitScale, raw::kCounters + i};
        }
    }
}

// Every marker reads as many counters, whichever group runs, so that its cost is one constant.
bool View::look_at_hardware(uint32_t running_group) {
    const Shape& shape = counters_->shape();
    const CounterPlan& plan = *shape.plan;
    const Pages& pages = counters_->pages();
    if (running_group != kNoGroup) {
        const uint32_t members = plan.groups[running_group].size;
        uint64_t* offsets = base_ + shape.group_at[running_group] + word::kValues;
        if (!group.look(pages.of_group(running_group), members, offsets)) return false;
        std::fill(group.indices + members, group.indices + size_, group.indices[0]);
    } else {
        group.leader = pages.of_group(0);
        group.leader_lock = group.leader->lock;
        group.lock_sum = group.leader_lock;
        for (uint32_t i = 1; i < size_; ++i) group.lock_sum += page_at(group.leader, i).lock;
        std::fill_n(group.indices, size_, 0);
        if (!arch::kIdleCountersAreReadable) return false;
    }
    // The others may have run since the kernel answered. At rest, a page's offset is the whole count.
    for (uint32_t g = 0; g < plan.hardware_groups; ++g) {
        for (uint32_t i = 0; i < plan.groups[g].size && g != running_group; ++i) {
            Page& page = page_at(pages.of_group(g), i);
            base_[shape.group_at[g] + word::kValues + i] = static_cast<uint64_t>(page.offset);
            if (page.index != 0) return false;
        }
    }
    // The thread can move to another core type between a marker's check and its read.
    return plan.core_types == 1 || std::all_of(group.indices, group.indices + size_, [&](uint32_t index) {
               return arch::is_common_counter(index, plan.common_counters);
           });
}

bool View::renew() {
    const Shape& shape = counters_->shape();
    const Pages& pages = counters_->pages();
    uint32_t running_group = kNoGroup;
    // Events that are switched off leave the hardware.
    if (size_ != 0 && find_running_group(running_group) && running_group == kNoGroup) must_ask_again_ = true;
    catch_up();
    const bool one_runs_at_most = find_running_group(running_group);
    // With no group on the hardware, only the first one's return changes a lock that the markers check. And
    // they keep the times only of groups that take turns.
    const bool lacks_hardware = size_ != 0 && running_group == kNoGroup;
    is_complete_ = !is_frozen_ && (!lacks_hardware || shape.alternating_groups == 1);
    set_terms();
    last_head_ = pages.ring_counts_exactly() ? pages.ring_limit() - 1 : base_head_;
    group.leader_lock = static_cast<uint32_t>(answer_[word::kSwitches]);
    const bool usable = counters_->working() && !refuses_pages && one_runs_at_most && *head_ == base_head_ &&
                        (size_ == 0 || look_at_hardware(running_group));
    if (!usable) group.invalidate();
    return usable;
}

}  // namespace perfregion
