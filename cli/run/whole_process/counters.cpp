#include "cli/run/whole_process/counters.hpp"

#include <linux/perf_event.h>
#include <unistd.h>

#include <span>

namespace perfregion {
namespace {

int open_for(pid_t process, const CounterSpec& counter, int leader) {
    perf_event_attr attr = attributes_of(counter);
    // One at a time: reading an inherited group can fail while a thread starts or ends.
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.inherit = 1;
    attr.disabled = 1;
    attr.enable_on_exec = 1;
    return static_cast<int>(sys::call(SYS_perf_event_open, &attr, process, -1, leader, PERF_FLAG_FD_CLOEXEC));
}

}  // namespace

ProcessCounters::ProcessCounters(const CounterPlan& plan, pid_t process) {
    for (uint32_t index = 0; index < plan.group_count; ++index) {
        const GroupPlan& group = plan.groups[index];
        if (group.source == Source::rusage) continue;
        int leader = -1;
        for (const CounterSpec& counter : std::span(group.counters, group.size)) {
            const int descriptor = open_for(process, counter, leader);
            counters_.emplace_back(counter.column, index, descriptor);
            if (leader < 0 && descriptor >= 0) leader = descriptor;
        }
    }
}

std::vector<CounterReading> ProcessCounters::read() const {
    std::vector<CounterReading> readings;
    readings.reserve(counters_.size());
    for (const ProcessCounter& counter : counters_) {
        CounterReading& reading = readings.emplace_back();
        if (counter.file && ::read(counter.file.fd(), &reading, sizeof reading) != sizeof reading)
            reading = {};
    }
    return readings;
}

}  // namespace perfregion
