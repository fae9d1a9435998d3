// What `calibrate` found: both formats are made from this.
#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands/calibrate/verdicts.hpp"
#include "cli/profile/coverage.hpp"

namespace perfregion::calibrate {

// The first call stands apart from the rest.
struct Quartiles {
    std::optional<double> first;
    uint64_t calls = 0;
    double min = 0, q1 = 0, median = 0, q3 = 0, max = 0;
};

enum class Outcome { pass, fail, not_run };

struct Check {
    std::string work;
    std::string event;
    Outcome outcome = Outcome::not_run;
    std::optional<double> expected = {}, tolerance = {}, got = {};
    std::string reason = {};  // where there is no figure
};

// Not a metric of a report, but `gflops` times the time.
inline constexpr const char* kFlopCount = "flops";

// Of a metric, on a loop whose answer is known.
struct MetricCheck {
    std::string work;
    std::string metric;
    std::optional<double> least = {}, most = {}, got = {};
    Status status = Status::not_counted;  // of `got`
    Outcome outcome = Outcome::not_run;
    std::string reason = {};  // where there is no figure
};

struct EventFindings {
    std::string name;
    std::optional<double> raw;  // the mean of the empty brackets
    std::optional<uint64_t> subtracted;
    std::optional<Quartiles> empty;  // corrected
    std::optional<double> error;     // of one call

    // The smallest count of which the error is at most that share.
    std::optional<double> trusted_from(double percent) const {
        return error ? std::optional(std::max(*error * 100 / percent, 1.0)) : std::nullopt;
    }
};

// One run of the probe. Times are in nanoseconds.
struct Trial {
    std::vector<std::string> events;
    std::optional<double> start_up, gigahertz;
    std::optional<Quartiles> clock, begin, end;
    std::vector<EventFindings> counts;  // time, and then `events`; none if the probe failed
    std::vector<Check> checks;
    std::vector<std::string> warnings;
};

struct ModeFindings {
    std::string name;
    std::string obstacle;  // why it does not work here
    std::vector<Trial> trials;
    std::vector<Check> left_out;  // for want of the event
};

struct Findings {
    bool quick = false;
    std::string cpu, kernel;
    std::vector<ModeFindings> modes;
    std::vector<MetricCheck> metrics;
    // None when quick. They are not among the checks, since whatever else the machine does can spoil a time.
    std::vector<LoadFindings> verdicts;

    size_t checks_that(Outcome outcome) const {
        size_t sum = std::ranges::count(metrics, outcome, &MetricCheck::outcome);
        for (const ModeFindings& mode : modes) {
            sum += std::ranges::count(mode.left_out, outcome, &Check::outcome);
            for (const Trial& trial : mode.trials)
                sum += std::ranges::count(trial.checks, outcome, &Check::outcome);
        }
        return sum;
    }

    // Of the whole: a pass says nothing of the checks that were not run.
    Outcome outcome() const {
        if (checks_that(Outcome::fail) != 0) return Outcome::fail;
        return checks_that(Outcome::pass) != 0 ? Outcome::pass : Outcome::not_run;
    }
};

}  // namespace perfregion::calibrate
