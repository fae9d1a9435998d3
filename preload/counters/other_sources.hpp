// Reading the groups that have no descriptor. Each fills the words of one group of a snapshot.
#pragma once
#include <sys/resource.h>

#include "common/base/sys.hpp"
#include "events/simulated.hpp"
#include "preload/counters/shape.hpp"

namespace perfregion {

// The counters' numbers, as the simulator takes them.
inline uint64_t simulated_numbers(const GroupPlan& plan) {
    uint64_t numbers = 0;
    for (uint32_t i = 0; i < plan.size; ++i) numbers |= plan.counters[i].config << (4 * i);
    return numbers;
}

[[gnu::always_inline]] inline void read_simulated(uint64_t request, uint32_t size, uint64_t numbers,
                                                  uint64_t* words) {
    simulator::request(request, reinterpret_cast<uintptr_t>(words + word::kValues), size, numbers);
}

[[gnu::always_inline]] inline bool read_context_switches(int subject, uint64_t* words) {
    rusage usage;  // NOLINT(cppcoreguidelines-pro-type-member-init): the kernel fills it
    if (sys::call(SYS_getrusage, subject, &usage) != 0) return false;
    words[word::kValues] = static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
    words[word::kEnabled] = 0;
    words[word::kRunning] = 0;
    return true;
}

}  // namespace perfregion
