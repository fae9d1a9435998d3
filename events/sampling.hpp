// Which event --hot samples, how often, and how it is opened.
#pragma once
#include <linux/perf_event.h>

#include <span>

#include "common/sampling/ring.hpp"
#include "events/event.hpp"

namespace perfregion {

inline constexpr uint64_t kDefaultSampleRate = 4000;

// All zeros samples nothing. The period is fixed, so that every sample stands for as many events.
struct SamplingPlan {
    enum class Kind : uint8_t { hardware, clock, software };

    EventName name;
    Kind kind;
    bool has_recent_kernel;  // it can be asked for lost samples, and ends an event at exec
    uint32_t core_types;
    perf_event_attr on_core_type[kMaxCoreTypes];

    explicit operator bool() const { return core_types != 0; }
    std::span<const perf_event_attr> attributes() const { return {on_core_type, core_types}; }
    // The events, or the nanoseconds, that a sample stands for.
    uint64_t period() const { return on_core_type[0].sample_period; }
    // Time passes at a known rate. These events come as fast as the program makes them.
    bool comes_in_bursts() const { return kind == Kind::software; }
};

// Fills a zeroed plan, unless the settings ask for no samples. A rate above the kernel's limit is a problem
// that leaves the plan usable. Not for a signal handler.
Problem plan_sampling(const Settings& settings, SamplingPlan& plan);

// In samples a second, as the kernel limits it.
uint64_t highest_sample_rate();

// The sampled event on the calling thread, with one ring for all core types. All zeros is closed.
struct ThreadSampler {
    sampling::Ring ring;
    uint32_t event_count = 0;
    int events[kMaxCoreTypes]{};  // the ring is the first one's

    // The ring is smaller if the limit on locked memory demands that. It wakes a reader when it is a quarter
    // full. Returns 0 or an errno.
    int open(const SamplingPlan& plan, size_t ring_bytes);
    void switch_on(bool on) const;
    void close();
};

// Occupies the hardware counters that sampling will take, so that a plan made meanwhile leaves them alone.
class HeldCounters {
public:
    static constexpr uint32_t kOfThread = 1;
    static constexpr uint32_t kOfThreadAndLauncher = 2;

    HeldCounters(const SamplingPlan& plan, uint32_t count);
    HeldCounters(const HeldCounters&) = delete;
    HeldCounters& operator=(const HeldCounters&) = delete;
    ~HeldCounters();

private:
    uint32_t size_ = 0;
    int descriptors_[kOfThreadAndLauncher * kMaxCoreTypes]{};
};

// The nanoseconds that a sample adds to its thread, or 0 if that cannot be told. It takes about a
// millisecond.
uint64_t measure_sample_cost(const SamplingPlan& plan);

}  // namespace perfregion
