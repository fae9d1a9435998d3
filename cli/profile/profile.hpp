// A run, summed: what a report is made from. This folder adds up what recording/ reads.
#pragma once

#include "cli/profile/run_facts.hpp"

namespace perfregion {

struct Profile : RunFacts {
    using Region = RegionOf<Tally>;

    std::vector<Region> regions;
    // The whole lives of the threads that reached a marker. Each is one of its outer calls.
    std::optional<Tally> program;
};

// The tally's coverage, once the run's events and mode are settled.
inline Coverage coverage_in(const RunFacts& run, const Tally& tally, size_t event) {
    Coverage coverage = coverage_of(tally, event);
    if (!run.events[event].available) return {.status = run.events[event].status};
    if (coverage.status == Status::measured && run.is_simulated()) coverage.status = Status::simulated;
    return coverage;
}

}  // namespace perfregion
