#include "events/sampling.hpp"

#include <ctime>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/base/system_names.hpp"
#include "events/braces.hpp"
#include "events/core_types.hpp"
#include "events/refusals.hpp"
#include "events/sets.hpp"
#include "events/trial.hpp"

namespace perfregion {
namespace {

// PERF_FORMAT_LOST, and the bit of remove_on_exec among the flags. Older headers have neither.
constexpr uint64_t kFormatLost = 1 << 4;
constexpr uint64_t kRemoveOnExec = uint64_t{1} << 36;

constexpr uint32_t kBestPrecision = 3;

void remove_on_exec(perf_event_attr& attr) {
    char* const flags_at = reinterpret_cast<char*>(&attr) + offsetof(perf_event_attr, read_format) + 8;
    uint64_t flags = 0;
    __builtin_memcpy(&flags, flags_at, sizeof flags);
    flags |= kRemoveOnExec;
    __builtin_memcpy(flags_at, &flags, sizeof flags);
}

long open_on_this_thread(const perf_event_attr& attr) {
    return sys::call(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

// The kernel's frequency mode would give a phase with few events as many samples as one with many.
uint64_t period_of(const Event& event, uint64_t rate) {
    constexpr uint64_t kNanoseconds = 1'000'000'000;
    constexpr uint64_t kUsualCycles = 3'000'000'000;
    constexpr uint64_t kUsualMisses = 40'028'000;
    if (growth_of(event.counter) == Growth::with_time) return std::max<uint64_t>(kNanoseconds / rate, 1);
    if (is_software(event.counter)) return std::max<uint64_t>(kDefaultSampleRate / rate, 1);
    const bool is_frequent = event.nature == layout::Nature::cycles ||
                             event.nature == layout::Nature::slots || event.nature == layout::Nature::retired;
    // Odd, so that it does not lock on to a loop whose length is a power of two.
    return (is_frequent ? kUsualCycles : kUsualMisses) / rate | 1;
}

perf_event_attr sampling_attributes(const CounterSpec& counter, uint64_t period) {
    perf_event_attr attr = attributes_of(counter);
    attr.sample_period = period;
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    // With a clock of our choice, Intel's PEBS also gives up its own buffer, behind which the head would lag.
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    attr.disabled = 1;
    attr.pinned = is_software(counter) ? 0 : 1;  // or it would take turns with the counted events
    return attr;
}

// Returns 0 or an errno.
int take_best_precision(perf_event_attr& attr, bool is_hardware) {
    for (uint32_t precision = is_hardware ? kBestPrecision : 0;; --precision) {
        attr.precise_ip = precision;
        const int error = sys::File(open_on_this_thread(attr)).error();
        if (error == 0 || precision == 0) return error;
    }
}

bool has_recent_kernel() {
    perf_event_attr attr = attributes_of(kDummyCounter);
    attr.read_format = kFormatLost;
    remove_on_exec(attr);
    return static_cast<bool>(sys::File(open_on_this_thread(attr)));
}

Problem why_not_sampled(const Event& event, int error) {
    layout::EventRecord record{};
    const int counting_error = error_of_opening(event.counter);
    if (!event.refusal.empty()) {
        refuse_named(record, event);
    } else if (counting_error != 0) {
        refuse_unopened(record, event.counter, counting_error);
    } else if (error == 0) {
        refuse_out_of_reach(record);
    } else {
        return Problem("it can be counted, but raises no interrupt here (", error_text(error),
                       "); count it with -e, and sample another, such as cpu-clock");
    }
    return Problem(record.reason);
}

// Returns why it cannot be sampled.
Problem plan_event(std::string_view name, const Event& event, uint64_t rate, SamplingPlan& plan) {
    if (!event.refusal.empty()) return why_not_sampled(event, 0);
    const bool is_hardware = !is_software(event.counter);
    const CoreTypes cores;
    int error = 0;
    for (uint32_t core = 0; core < (is_hardware ? cores.size() : 1); ++core) {
        const auto counter = is_hardware ? cores.counter_on(core, event) : event.counter;
        if (!counter) continue;
        perf_event_attr attr = sampling_attributes(*counter, period_of(event, rate));
        error = take_best_precision(attr, is_hardware);
        if (error == 0) plan.on_core_type[plan.core_types++] = attr;
    }
    if (!plan) return why_not_sampled(event, error);
    plan.name = event.label.empty() ? EventName(name) : event.label;
    plan.kind = is_hardware                                     ? SamplingPlan::Kind::hardware
                : growth_of(event.counter) == Growth::with_time ? SamplingPlan::Kind::clock
                                                                : SamplingPlan::Kind::software;
    plan.has_recent_kernel = has_recent_kernel();
    for (perf_event_attr& attr : std::span(plan.on_core_type, plan.core_types))
        attr.read_format = plan.has_recent_kernel ? kFormatLost : 0;
    return {};
}

// The thread's samples and the launcher's take a counter each.
bool would_leave_no_counter() {
    constexpr CounterSpec kInstructions{PERF_COUNT_HW_INSTRUCTIONS, 0, 0, PERF_TYPE_HARDWARE, 0, false, true};
    TrialGroup trial;
    while (trial.size() < 3 && trial.add(kInstructions) == 0) continue;
    return trial.size() == 1 || trial.size() == 2;
}

Problem plan_default(uint64_t rate, SamplingPlan& plan) {
    Problem why_not;
    for (const std::string_view name : {"cycles", "cpu-clock"}) {
        if (name == "cycles" && would_leave_no_counter()) continue;
        Event event;
        parse_event(name, event);
        why_not = plan_event(name, event, rate, plan);
        if (plan) return {};
    }
    return Problem("--hot cannot take samples: ", why_not);
}

Problem parse_sampled_event(std::string_view name, Event& event) {
    std::string_view rest = name;
    take_event_name(rest);
    if (!rest.empty() || has_braces(name) || expand_set(name))
        return Problem(in_quotes(name), " is several events, and a run samples one; name one of them");
    if (equal_ignoring_case(name, "time"))
        return Problem("'time' cannot be sampled; for time on a CPU, give cpu-clock");
    return parse_event(name, event);
}

Problem plan_named(std::string_view name, uint64_t rate, SamplingPlan& plan) {
    Event event;
    if (const Problem problem = parse_sampled_event(name, event); !problem.empty()) return problem;
    const Problem why_not = plan_event(name, event, rate, plan);
    return plan ? Problem() : Problem(in_quotes(name), " cannot be sampled: ", why_not);
}

Problem check_rate(uint64_t rate) {
    const uint64_t limit = highest_sample_rate();
    if (rate <= limit) return {};
    return Problem("--hot-rate: ", rate, " samples a second is above the kernel's limit of ", limit,
                   "; ask for fewer, or: sudo sysctl kernel.perf_event_max_sample_rate=", rate);
}

}  // namespace

uint64_t highest_sample_rate() {
    char buffer[24];
    const auto text = read_small_file("/proc/sys/kernel/perf_event_max_sample_rate", buffer);
    return parse_unsigned(trimmed(text)).value_or(UINT64_MAX);
}

Problem plan_sampling(const Settings& settings, SamplingPlan& plan) {
    if (!settings.hot || settings.mode == Mode::simulate) return {};
    const uint64_t rate = settings.hot_rate != 0 ? settings.hot_rate : kDefaultSampleRate;
    if (settings.hot_event.empty()) {
        if (const Problem problem = plan_default(rate, plan); !problem.empty()) return problem;
    } else if (const Problem problem = plan_named(settings.hot_event, rate, plan); !problem.empty()) {
        return Problem("--hot-event: ", problem);
    }
    return settings.hot_rate != 0 ? check_rate(rate) : Problem();
}

int ThreadSampler::open(const SamplingPlan& plan, size_t ring_bytes) {
    const size_t smallest = sampling::smallest_ring_bytes();
    ring_bytes = std::max(ring_bytes, smallest);
    int error = 0;
    for (perf_event_attr attr : plan.attributes()) {
        attr.watermark = 1;
        attr.wakeup_watermark = static_cast<uint32_t>(ring_bytes / 4);
        if (plan.has_recent_kernel) remove_on_exec(attr);
        const long event = open_on_this_thread(attr);
        if (event < 0) {
            error = static_cast<int>(-event);
            break;
        }
        events[event_count++] = static_cast<int>(event);
        error = ring ? static_cast<int>(-sys::call(SYS_ioctl, event, PERF_EVENT_IOC_SET_OUTPUT, events[0]))
                     : ring.map(events[0], ring_bytes);
        if (error != 0) break;
    }
    if (error == 0) return 0;
    const bool lacks_memory = event_count != 0 && !ring && (error == EPERM || error == ENOMEM);
    close();
    return lacks_memory && ring_bytes > smallest ? open(plan, ring_bytes / 4) : error;
}

void ThreadSampler::switch_on(bool on) const {
    for (const int event : std::span(events, event_count))
        sys::call(SYS_ioctl, event, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
}

void ThreadSampler::close() {
    ring.unmap();
    while (event_count != 0) sys::call(SYS_close, events[--event_count]);
}

HeldCounters::HeldCounters(const SamplingPlan& plan, uint32_t count) {
    if (plan.kind != SamplingPlan::Kind::hardware) return;
    for (perf_event_attr attr : plan.attributes()) {
        attr.disabled = 0;
        for (uint32_t copy = 0; copy < count; ++copy) {
            const long descriptor = open_on_this_thread(attr);
            if (descriptor >= 0) descriptors_[size_++] = static_cast<int>(descriptor);
        }
    }
}

HeldCounters::~HeldCounters() {
    while (size_ != 0) sys::call(SYS_close, descriptors_[--size_]);
}

}  // namespace perfregion
