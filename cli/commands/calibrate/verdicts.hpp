// Holds the times that a report calls good against regions of known length.
#pragma once
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "cli/profile/uncertainty.hpp"

namespace perfregion::calibrate {

// What `good` promises, and how often it must keep the promise.
inline constexpr double kTimeTolerance = 0.05;
inline constexpr double kTargetShare = 0.95;

// Times are those of one call, in nanoseconds.
struct KnownRegion {
    uint64_t aimed_at = 0;
    double truth = 0;
    uint64_t calls = 0;
    std::optional<double> time = {}, off_cpu = {};
    std::optional<Verdict> verdict = {};

    // As a share of the truth. Time off the CPU that is not known stays in.
    std::optional<double> error() const {
        return time ? std::optional((*time - off_cpu.value_or(0)) / truth - 1) : std::nullopt;
    }
    bool is_right() const { return std::abs(error().value_or(INFINITY)) <= kTimeTolerance; }
    bool is_good() const { return verdict == Verdict::good; }
};

struct Score {
    size_t regions = 0;
    size_t good = 0;
    size_t good_and_right = 0;

    void add(const Score& more);
    std::optional<double> share() const;
    std::optional<bool> meets_target() const;
};

// The regions of one setting, shortest first.
struct KnownSeries {
    std::string setting;
    std::vector<KnownRegion> regions;

    Score score() const;
    // The shortest length from which on every region is right, or good.
    std::optional<double> right_from() const;
    std::optional<double> good_from() const;
};

// One run of the probe.
struct LoadFindings {
    size_t busy_processes = 0;
    std::string mode = {};
    std::string obstacle = {};  // why there are no series
    std::vector<KnownSeries> series = {};
};

Score score_of(const std::vector<LoadFindings>& loads);

// With default options: by itself, and then beside busy processes.
std::vector<LoadFindings> check_verdicts();

}  // namespace perfregion::calibrate
