// Figures that are derived from events: expressions whose names are tied to a profile's events.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/report/expression.hpp"
#include "cli/report/figures.hpp"

namespace perfregion {

struct Metric {
    enum class Kind { number, share, per_op };
    struct Input {
        enum class From { event, calls, ops, nowhere } from = From::nowhere;
        size_t event = 0;
    };

    std::string key;
    std::string group;  // with `title`, its name for people
    std::string title;
    Kind kind = Kind::number;
    Expression expression;
    std::vector<Input> inputs;  // parallel to expression.names
};

struct MetricValue {
    double value = 0;
    Status status = Status::measured;  // both are the worst of its inputs'
    Verdict verdict = Verdict::good;
};

// The first available event that has this canonical name, whatever its modifiers.
std::optional<size_t> find_event(const Profile& profile, std::string_view name);

// The event that a user means, by any of its spellings, whether or not it is available.
std::optional<size_t> event_called(std::span<const ReportedEvent> events, std::string_view name);

// Throws std::runtime_error if a metric uses a name that is neither one of `events` nor an event at all.
void check_names(std::span<const MetricDefinition> metrics, std::span<const ReportedEvent> events);

// Each replaces an earlier one of its name. One that uses an event which the run lacks gets a warning.
void add_metrics(Profile& profile, std::span<const MetricDefinition> metrics);

// The built-in ones whose inputs are available, and the user's.
std::vector<Metric> metrics_of(const Profile& profile);

// Nothing where an input was not counted, or a divisor is 0.
std::optional<MetricValue> evaluate(const Metric& metric, std::span<const Count> counts);

}  // namespace perfregion
