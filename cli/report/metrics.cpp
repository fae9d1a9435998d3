#include "cli/report/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/strings.hpp"
#include "events/event.hpp"
#include "events/spelling.hpp"

namespace perfregion {
namespace {

using From = Metric::Input::From;

constexpr double kRoundingError = 1e-9;

Metric::Input input_called(std::span<const ReportedEvent> events, std::string_view name) {
    constexpr std::pair<std::string_view, From> kPlainInputs[] = {{"calls", From::calls},
                                                                  {"ops", From::ops},
                                                                  {"elapsed", From::elapsed},
                                                                  {"threads", From::threads},
                                                                  {"ranks", From::ranks}};
    const auto* plain = std::ranges::find_if(
        kPlainInputs, [&](const auto& input) { return equal_ignoring_case(input.first, name); });
    const bool is_plain = plain != std::end(kPlainInputs);
    if (is_plain && plain->first == name) return {plain->second};
    if (const auto event = event_called(events, name)) return {From::event, *event};
    return {is_plain ? plain->second : From::nowhere};
}

// What is not a count of an event. `basis` is the count whose calls and operations the metric is about.
std::optional<double> plain_input(From from, const Figures& figures, const Count& basis) {
    // A partial count goes only with others of the same calls.
    if (basis.calls == 0 || basis.status == Status::partial) return std::nullopt;
    switch (from) {
    case From::calls: return basis.calls;
    case From::ops: return basis.ops;
    case From::elapsed: return figures.elapsed.number();
    case From::threads: return figures.threads.number();
    case From::ranks: return static_cast<double>(figures.ranks);
    default: return std::nullopt;
    }
}

}  // namespace

std::optional<size_t> find_event(std::span<const ReportedEvent> events, std::string_view name) {
    return find_event_if(events, [&](const ReportedEvent& event) {
        return event.available && base_of(event.canonical) == name;
    });
}

std::optional<size_t> event_called(std::span<const ReportedEvent> events, std::string_view name) {
    const auto with = [&](auto field, std::string_view wanted) {
        return find_event_if(events, [&](const ReportedEvent& event) { return event.*field == wanted; });
    };
    if (const auto written = with(&ReportedEvent::name, name)) return written;
    if (const auto canonical = with(&ReportedEvent::canonical, name)) return canonical;
    if (Event parsed; parse_event(name, parsed).empty()) {
        if (const auto alias = with(&ReportedEvent::canonical, parsed.canonical.view())) return alias;
    }
    return find_event_if(events, [&](const ReportedEvent& event) {
        return equal_ignoring_case(base_of(event.canonical), name) || equal_ignoring_case(event.name, name);
    });
}

void check_names(std::span<const MetricDefinition> metrics, std::span<const ReportedEvent> events) {
    for (const MetricDefinition& metric : metrics) {
        for (const std::string& name : metric.expression.names) {
            if (name == "time" || input_called(events, name).from != From::nowhere) continue;
            Event parsed;
            const Problem problem = parse_event(name, parsed);
            if (problem.empty()) continue;
            const bool has_dash = name.find('-') != std::string::npos;
            throw std::runtime_error(fmt::format("--metric {}: {}{}", metric.name, problem.view(),
                                                 has_dash ? " To subtract, put spaces around the '-'." : ""));
        }
    }
}

std::vector<size_t> metrics_derived_from(std::span<const Metric> metrics, size_t event) {
    std::vector<size_t> found;
    const auto is_it = [&](const Metric::Input& input) {
        return input.from == From::event && input.event == event;
    };
    for (size_t i = 0; i < metrics.size(); ++i) {
        if (metrics[i].derive && std::ranges::any_of(metrics[i].inputs, is_it)) found.push_back(i);
    }
    return found;
}

Metric metric_of(const MetricDefinition& definition, std::span<const ReportedEvent> events) {
    Metric metric{definition.name, "", definition.name, Metric::Kind::number, definition.expression};
    metric.formula = definition.text;
    for (const std::string& name : definition.expression.names)
        metric.inputs.push_back(input_called(events, name));
    return metric;
}

std::optional<MetricValue> value_of(const Metric& metric, const Figures& figures) {
    if (metric.derive) return metric.derive(figures);
    if (metric.expression.steps.empty() || figures.counts.empty()) return std::nullopt;
    const auto first = std::ranges::find(metric.inputs, From::event, &Metric::Input::from);
    const Count& basis = figures.counts[first == metric.inputs.end() ? kTimeEvent : first->event];
    MetricValue result;
    std::vector<double> values;
    values.reserve(metric.inputs.size());
    for (const Metric::Input& input : metric.inputs) {
        if (input.from != From::event) {
            const std::optional<double> value = plain_input(input.from, figures, basis);
            if (!value) return std::nullopt;
            values.push_back(*value);
            if (input.from == From::elapsed)
                result.verdict =
                    std::max(result.verdict, figures.counts[kTimeEvent].verdict.value_or(Verdict::good));
            continue;
        }
        const Count& count = figures.counts[input.event];
        const bool partial = count.status == Status::partial || basis.status == Status::partial;
        if (!count.value || (partial && std::abs(count.reach - basis.reach) > kRoundingError))
            return std::nullopt;
        values.push_back(count.mean());
        result.status = std::max(result.status, count.status);
        result.verdict = std::max(result.verdict, count.verdict.value_or(Verdict::good));
        if (count.calls == basis.calls) continue;
        // It comes from a pass that made more calls, or fewer.
        if (count.calls == 0 || basis.calls == 0) return std::nullopt;
        values.back() *= basis.calls / count.calls;
        result.status = std::max(result.status, Status::estimated);
    }
    const std::optional<double> value = metric.expression.value(values);
    if (!value) return std::nullopt;
    result.value = *value;
    return result;
}

void evaluate(std::span<const Metric> metrics, Figures& figures) {
    figures.metrics.resize(metrics.size());
    for (size_t i = 0; i < metrics.size(); ++i) figures.metrics[i] = value_of(metrics[i], figures);
}

}  // namespace perfregion
