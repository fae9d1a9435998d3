// Samples a process from outside, from its next exec on, with its threads and children, and hears of their
// mappings. An inherited event can have a ring only if it is bound to a CPU, so each CPU has its own.
#pragma once
#include <list>

#include "cli/run/sampling/poller.hpp"
#include "cli/run/sampling/records.hpp"
#include "events/sampling.hpp"

namespace perfregion::sampling {

class InheritedEvents {
public:
    // Throws a LaunchError.
    InheritedEvents(const SamplingPlan& plan, bool copies_stacks, pid_t process, const Poller& poller);

    void read(Records& records, Troubles& troubles);

    bool is_sampling() const { return is_sampling_; }
    // Mappings and threads are still heard of while it is off.
    void switch_sampling(bool on);

private:
    struct Source {
        explicit Source(long descriptor) : file(descriptor) {}
        ~Source() { ring.unmap(); }

        sys::File file;
        Ring ring;
        LostSamples lost;
    };

    // Returns 0 or an errno. All or none.
    int open_all(const SamplingPlan& plan, pid_t process, size_t ring_bytes);
    static int open_on_each_cpu(const perf_event_attr& attr, pid_t process, size_t ring_bytes,
                                std::list<Source>& sources);

    std::list<Source> samples_;
    std::list<Source> changes_;
    bool copies_stacks_;
    bool is_sampling_ = true;
};

}  // namespace perfregion::sampling
