// What a sample adds to its thread, measured on the calling one.
#include <sys/mman.h>

#include <algorithm>
#include <ctime>

#include "common/arch/arch.hpp"
#include "common/base/sys.hpp"
#include "events/sampling.hpp"

namespace perfregion {
namespace {

constexpr size_t kReadings = 9;

uint64_t raw_nanoseconds() {
    timespec time{};
    sys::call(SYS_clock_gettime, CLOCK_MONOTONIC_RAW, &time);
    return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

uint64_t median_of(std::span<uint64_t> readings) {
    if (readings.empty()) return 0;
    std::ranges::sort(readings);
    return readings[readings.size() / 2];
}

// In ticks: how long a loop stands still when the ring's head moves.
uint64_t ticks_of_an_interrupt(const ThreadSampler& sampler) {
    constexpr uint64_t kPatienceNanoseconds = 3'000'000;
    constexpr int kStepsBetweenLooks = 2048;
    const volatile uint64_t* head = sampler.ring.head();
    uint64_t gaps[kReadings];
    size_t count = 0;
    const uint64_t deadline = raw_nanoseconds() + kPatienceNanoseconds;
    sampler.switch_on(true);
    while (count < kReadings && !sys::forbidden[SYS_clock_gettime] && raw_nanoseconds() < deadline) {
        uint64_t before = arch::ticks();
        uint64_t seen = *head;
        uint64_t between = before;
        for (int step = 0; step < kStepsBetweenLooks && count < kReadings; ++step) {
            const uint64_t position = *head;
            arch::fence();
            const uint64_t after = arch::ticks();
            // The interrupt came after the last reading of the head, so on either side of `between`.
            if (position != seen) gaps[count++] = after - before;
            seen = position;
            before = between;
            between = after;
        }
    }
    return median_of({gaps, count});
}

uint64_t ticks_added_to_a_fault(const ThreadSampler& sampler) {
    const size_t page = sampling::smallest_ring_bytes();
    const size_t bytes = 2 * kReadings * page;
    const long memory =
        sys::call(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sys::failed(memory)) return 0;
    auto* next_page = reinterpret_cast<volatile char*>(memory);
    const auto ticks_of_a_fault = [&] {
        uint64_t readings[kReadings];
        for (uint64_t& reading : readings) {
            const uint64_t before = arch::ticks();
            *next_page = 1;
            arch::fence();
            reading = arch::ticks() - before;
            next_page += page;
        }
        return median_of(readings);
    };
    const uint64_t plain = ticks_of_a_fault();
    sampler.switch_on(true);
    const uint64_t sampled = ticks_of_a_fault();
    sys::call(SYS_munmap, memory, bytes);
    return sampled - std::min(sampled, plain);
}

// One event that is easy to cause stands for all of its kind.
Settings settings_for_trial(SamplingPlan::Kind kind) {
    constexpr uint64_t kRate = 25'000;
    Settings settings;
    settings.hot = true;
    settings.hot_rate = kRate;
    settings.hot_event = kind == SamplingPlan::Kind::hardware ? "cycles"
                         : kind == SamplingPlan::Kind::clock  ? "cpu-clock"
                                                              : "page-faults";
    return settings;
}

}  // namespace

uint64_t measure_sample_cost(const SamplingPlan& plan) {
    SamplingPlan trial{};
    plan_sampling(settings_for_trial(plan.kind), trial);
    ThreadSampler sampler;
    if (!trial || sampler.open(trial, 0) != 0) return 0;
    const uint64_t start_nanoseconds = raw_nanoseconds();
    const uint64_t start_ticks = arch::ticks();
    const uint64_t cost =
        plan.comes_in_bursts() ? ticks_added_to_a_fault(sampler) : ticks_of_an_interrupt(sampler);
    const uint64_t nanoseconds = raw_nanoseconds() - start_nanoseconds;
    const uint64_t ticks = arch::ticks() - start_ticks;
    sampler.close();
    return cost * nanoseconds / std::max<uint64_t>(ticks, 1);
}

}  // namespace perfregion
