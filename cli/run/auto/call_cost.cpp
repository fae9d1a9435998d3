#include "cli/run/auto/call_cost.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <span>

#include "common/base/sys.hpp"

namespace perfregion::automatic {
namespace {

constexpr double kHookNanoseconds = 100;
constexpr double kRdpmcNanoseconds = 15;

// With the check that comes before each use of a descriptor. It varies tenfold between machines.
double nanoseconds_of_a_read(const GroupPlan& group) {
    using Clock = std::chrono::steady_clock;
    constexpr int kTries = 50;
    const sys::File counter(open_counter(group.counters[0], -1));
    Clock::duration least = Clock::duration::max();
    for (int i = 0; i < kTries; ++i) {
        uint64_t values[4];
        const Clock::time_point start = Clock::now();
        sys::call(SYS_fcntl, counter.fd(), F_GETFD);
        sys::call(SYS_read, counter.fd(), values, sizeof values);
        least = std::min(least, Clock::now() - start);
    }
    return std::chrono::duration<double, std::nano>(least).count();
}

}  // namespace

double foresee_call_cost(const CounterPlan& plan) {
    double reading = 0;
    for (const GroupPlan& group : std::span(plan.groups, plan.group_count)) {
        if (!has_descriptors(group.source)) continue;
        if (!plan.uses_pages()) {
            reading += nanoseconds_of_a_read(group);
        } else if (group.source == Source::hardware && group.turn == 0) {
            reading += kRdpmcNanoseconds * group.size;
        }
    }
    const int readings = plan.mode == Mode::ioctl ? 3 : 2;
    return kHookNanoseconds + readings * reading;
}

}  // namespace perfregion::automatic
