// The counts of a whole process, in all and over time, for where the library is not loaded.
#pragma once
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/run/whole_process/counters.hpp"

namespace perfregion {

// When there would be more, neighbours are merged and the interval doubles.
inline constexpr size_t kMaxIntervals = 10'000;

struct ManifestLine {
    const char* key;
    std::string value;
};

class WholeProcess {
public:
    using Duration = std::chrono::nanoseconds;

    // `process` is our child, and is just about to exec.
    WholeProcess(const CounterPlan& plan, pid_t process, std::optional<Duration> interval);

    // Reads the counters if an interval has ended, and returns the time until the next one ends.
    std::optional<Duration> tick();

    // Once the process has been waited for: the `whole`, `whole_reach`, `interval` and `warning` lines.
    std::vector<ManifestLine> finish();

private:
    struct Snapshot {
        Duration time{};
        std::vector<CounterReading> readings;
    };

    struct Count {
        const char* status;
        double coverage = 0;
        std::optional<uint64_t> value = std::nullopt;
        double reach = 1;
    };

    Duration elapsed() const { return std::chrono::steady_clock::now() - start_; }
    void merge_neighbours();
    Count growth(const layout::EventRecord& event, const Snapshot& from, const Snapshot& to) const;
    Count total(const layout::EventRecord& event) const;

    const CounterPlan& plan_;
    ProcessCounters counters_;
    std::optional<Duration> interval_;
    uint64_t merged_ = 1;  // how many of the intervals asked for make one
    uint64_t earlier_switches_;
    std::vector<Snapshot> snapshots_;  // running totals, from the start's zeros
    std::chrono::steady_clock::time_point start_;
};

}  // namespace perfregion
