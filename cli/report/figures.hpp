// The numbers that a report shows of a region or of a part. What is not known is absent, never 0.
#pragma once

#include <optional>
#include <vector>

#include "cli/profile/coverage.hpp"
#include "cli/profile/uncertainty.hpp"
#include "cli/report/amount.hpp"

namespace perfregion {

// Of one event.
struct Count : Coverage {
    Amount value, raw, self, uncertainty;
    Amount min, median, p99, max;  // of one call
    Amount least_self;             // what `self` is at least, even where some children lie outside the calls
    std::optional<Verdict> verdict;
    std::optional<double> share;  // of the program's total
    double calls = 0, ops = 0;    // that it is a count of: passes may differ in them
    std::vector<Amount> runs;     // with --repeat, each run's value
    Distribution distribution;    // only where the breakdown asks for it

    // The value before it was rounded.
    double mean() const;
    // The runs' sample standard deviation.
    std::optional<double> spread() const;
    std::optional<double> per_call() const { return divided_by(calls); }
    std::optional<double> per_op() const { return divided_by(ops); }

private:
    std::optional<double> divided_by(double divisor) const;
};

struct MetricValue {
    double value = 0;
    Status status = Status::measured;  // both are the worst of its inputs'
    Verdict verdict = Verdict::good;
};

struct Figures : CallCounts {
    Amount threads;
    Amount elapsed;             // the largest total time of any one thread
    size_t ranks = 1;           // that entered the region
    std::vector<Count> counts;  // one for each of the report's events, unless nothing entered
    std::vector<std::optional<MetricValue>> metrics;
};

// Adds other calls of the same region. What cannot be added becomes unknown.
void add(Figures& sum, const Figures& more);
// Leaves the calls after `earlier`, which has the same events and no more calls.
void subtract(Figures& figures, const Figures& earlier);
// The same calls inside another of their own name: they add to the calls and to self, but to no total.
Figures as_recursive(Figures figures);

// Sets the uncertainty and the verdict. To that of the correction, time adds what the switches may have cost.
void judge(Figures& figures, size_t event, double uncertainty_of_correction);
// The part of the value that the verdict is of.
uint64_t judged_value(const Figures& figures, size_t event);

// The share of the time that was off the CPU, only if it is enough to show.
std::optional<double> notable_off_cpu(const Figures& figures);

}  // namespace perfregion
