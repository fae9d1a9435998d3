// The numbers that a report shows. What is not known is absent, never 0.
#pragma once
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cli/profile/profile.hpp"
#include "cli/profile/uncertainty.hpp"

namespace perfregion {

// One event in one region.
struct Count {
    Status status = Status::not_counted;
    std::string_view reason;
    double coverage = 0;
    double reach = 0;  // the share of the calls that `value` stands for: more than `coverage` if it is scaled
    std::optional<uint64_t> value, raw, self, min, median, max, uncertainty;
    std::optional<Verdict> verdict;
    uint64_t judged = 0;  // the part of `value` that the verdict is of
    std::optional<double> per_call, per_op;
    std::optional<double> share;  // of the program's total
    double calls = 0, ops = 0;    // that it is a count of: passes may differ in them
    // With --repeat: each run's value, their mean before rounding, and their sample standard deviation.
    std::vector<std::optional<uint64_t>> runs;
    std::optional<double> mean, spread;
};

// Only the status, reason and coverage, which cost far less than the rest.
Count coverage_of(const Profile& profile, const Tally& tally, size_t event);

Count count_of(const Profile& profile, const Tally& tally, size_t event);

// One for each of the profile's events.
std::vector<Count> counts_of(const Profile& profile, const Tally& tally);

// The largest part's value over the mean of the parts, less 1: 0 where they are even.
std::optional<double> imbalance_of(const Profile& profile, std::span<const Part> parts, size_t event);

// The share of the region's time that was off the CPU, only if it is enough to show.
std::optional<double> notable_off_cpu(const Tally& tally);

std::optional<uint64_t> threads_of(const Tally& tally);

std::string_view origin_of(const Region& region);
std::string_view name_of(Status status);

}  // namespace perfregion
