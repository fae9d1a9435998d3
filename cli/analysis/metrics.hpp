// Figures that are derived from several events.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/analysis/figures.hpp"

namespace perfregion {

// The ratio of two of the profile's events.
struct Metric {
    std::string key;
    std::string title;
    size_t numerator = 0;
    size_t denominator = 0;
};

struct MetricValue {
    double value = 0;
    Status status = Status::measured;  // both are the worse of its inputs'
    Verdict verdict = Verdict::good;
};

// The first available event that has this canonical name, whatever its modifiers.
std::optional<size_t> find_event(const Profile& profile, std::string_view name);

// Those whose inputs are available.
std::vector<Metric> metrics_of(const Profile& profile);

std::optional<MetricValue> evaluate(const Metric& metric, std::span<const Count> counts);

}  // namespace perfregion
