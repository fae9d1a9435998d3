// A region's series, as the profile holds it: the calls of each node that went into the region.
#pragma once
#include <memory>
#include <span>
#include <vector>

#include "cli/profile/node_tally.hpp"
#include "cli/recording/manifest.hpp"

namespace perfregion {

// What turns one process's recorded calls into the profile's.
struct SeriesSource {
    std::vector<EventSource> events;
    layout::ClockRate rate{1, 1};
    uint64_t start_ticks = 0;
    uint64_t start_ns = 0;  // at start_ticks, from the start of the run
};

struct ThreadSeries {
    std::shared_ptr<const recorded::CallLog> calls;
    std::shared_ptr<const SeriesSource> source;
    size_t thread = 0;
    bool interrupts = false;  // of a signal handler inside a marker: its end orders are not the thread's
};

uint64_t calls_in(std::span<const ThreadSeries> series);

// Follows a run's processes.
class SeriesCatalog {
public:
    // 0 stands for the start of the first process that is added.
    explicit SeriesCatalog(uint64_t run_start) : run_start_(run_start) {}

    // Null if the process kept no series.
    std::shared_ptr<const SeriesSource> add(const recorded::Process& process,
                                            std::span<const EventSource> events);

    bool recorded() const { return recorded_; }
    // About calls that the limit left out.
    std::optional<Warning> warning() const;

private:
    uint64_t run_start_;
    bool recorded_ = false;
    uint64_t dropped_ = 0;
    uint64_t calls_ = 0;
    uint64_t reached_limit_ = 0;  // in bytes
};

}  // namespace perfregion
