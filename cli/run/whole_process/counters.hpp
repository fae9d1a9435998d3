// Counts a process from outside, from its next exec on, with its threads and children.
#pragma once
#include <sys/types.h>

#include <list>
#include <vector>

#include "common/base/sys.hpp"
#include "events/plan.hpp"

namespace perfregion {

// As read() gives it.
struct CounterReading {
    uint64_t value = 0;
    uint64_t enabled = 0;
    uint64_t running = 0;
};

struct ProcessCounter {
    ProcessCounter(uint32_t its_column, uint32_t its_group, int descriptor)
        : column(its_column), group(its_group), file(descriptor) {}

    uint32_t column;
    uint32_t group;
    sys::File file;  // not open where the kernel refused
};

class ProcessCounters {
public:
    ProcessCounters(const CounterPlan& plan, pid_t process);

    const std::list<ProcessCounter>& all() const { return counters_; }
    // Parallel to all(). A counter that is not open reads as never enabled.
    std::vector<CounterReading> read() const;

private:
    std::list<ProcessCounter> counters_;
};

}  // namespace perfregion
