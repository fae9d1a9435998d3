// Figures that are derived from others: expressions whose names are tied to a run's events.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "cli/profile/run_facts.hpp"
#include "cli/report/expression.hpp"
#include "cli/report/figures.hpp"

namespace perfregion {

struct Metric {
    enum class Kind { number, share, per_op };

    struct Input {
        enum class From { event, calls, ops, elapsed, threads, ranks, nowhere } from = From::nowhere;
        size_t event = 0;
    };

    std::string key;
    std::string group;  // with `title`, its name for people
    std::string title;
    Kind kind = Kind::number;
    Expression expression = {};      // has no steps if a saved report gave only its values
    std::vector<Input> inputs = {};  // parallel to expression.names
    std::string formula = {};        // only of a user's own
    // In place of the expression, where each core type has its own. It tells more than its inputs do.
    std::function<std::optional<MetricValue>(const Figures&)> derive = {};
};

// The metrics that are derived from this event, and stand for it.
std::vector<size_t> metrics_derived_from(std::span<const Metric> metrics, size_t event);

std::optional<size_t> find_event_if(std::span<const ReportedEvent> events, const auto& matches) {
    const auto found = std::ranges::find_if(events, matches);
    return found == events.end() ? std::nullopt : std::optional<size_t>(found - events.begin());
}
// The first available event that has this canonical name, whatever its modifiers.
std::optional<size_t> find_event(std::span<const ReportedEvent> events, std::string_view name);
// The event that a user means, by any of its spellings, whether or not it is available.
std::optional<size_t> event_called(std::span<const ReportedEvent> events, std::string_view name);

// Throws std::runtime_error if a metric uses a name that is neither one of `events` nor an event at all.
void check_names(std::span<const MetricDefinition> metrics, std::span<const ReportedEvent> events);

Metric metric_of(const MetricDefinition& definition, std::span<const ReportedEvent> events);

// Nothing where an input was not counted, or a divisor is 0.
std::optional<MetricValue> value_of(const Metric& metric, const Figures& figures);
// Sets all the figures' metrics.
void evaluate(std::span<const Metric> metrics, Figures& figures);

}  // namespace perfregion
