#include "cli/report/diff/changes.hpp"

#include <cmath>

#include "cli/profile/saturating.hpp"

namespace perfregion::diff {
namespace {

using Kind = Measure::Kind;

template <class Item>
std::optional<size_t> index_by(const std::vector<Item>& items, std::string Item::*field,
                               const std::string& text) {
    const auto found = std::ranges::find(items, text, field);
    return found == items.end() ? std::nullopt : std::optional<size_t>(found - items.begin());
}

struct Side {
    Status status = Status::not_counted;
    Estimate estimate = {};
};

Side side_of(const Report& report, const Figures& figures, size_t event, double factor) {
    const Count& count = figures.counts[event];
    Side side{figures.calls == 0 ? std::max(count.status, Status::not_counted) : count.status};
    uint64_t uncertainty = count.uncertainty.value_or(0);
    // An earlier release allowed for each simulated call too.
    if (count.status == Status::simulated)
        uncertainty = std::min(uncertainty, simulated_floor(report.events[event].nature));
    side.estimate = {
        static_cast<double>(count.value.value_or(0)) / factor, static_cast<double>(uncertainty) / factor, {}};
    for (const Amount run : count.runs) {
        if (run) side.estimate.runs.push_back(static_cast<double>(*run) / factor);
    }
    return side;
}

Side exactly(double value) { return {Status::measured, {value, 0, {}}}; }

Side side_of(const Report& report, const Figures& figures, Kind kind, std::optional<size_t> index, Per per) {
    const auto calls = static_cast<double>(figures.calls);
    const auto ops = static_cast<double>(figures.ops);
    if (kind == Kind::calls || kind == Kind::ops)
        return exactly(kind == Kind::calls ? calls + static_cast<double>(figures.skipped_calls) : ops);
    if (!index) return {};
    if (kind == Kind::metric) {
        const std::optional<MetricValue>& metric = figures.metrics[*index];
        return metric ? exactly(metric->value) : Side{};
    }
    if (kind == Kind::event)
        return side_of(report, figures, *index, per == Per::op ? ops : per == Per::call ? calls : 1);
    // The longest thread is taken to be as uncertain, for its size, as the sum over threads.
    if (!figures.elapsed) return {};
    const auto elapsed = static_cast<double>(*figures.elapsed);
    Side side = side_of(report, figures, *index,
                        std::max(1.0, figures.counts[*index].mean() / std::max(1.0, elapsed)));
    side.estimate.value = elapsed;
    return side;
}

// How far a derived metric moves when each of its counts moves by its own error. It has sums and differences,
// so a count near 0 may be very uncertain and yet matter little.
double error_of_derived(const Metric& metric, const Figures& figures) {
    const std::optional<MetricValue> middle = metric.derive(figures);
    double sum = 0;
    for (const Metric::Input& input : metric.inputs) {
        if (!middle || input.from != Metric::Input::From::event) continue;
        const Count& count = figures.counts[input.event];
        if (!count.value) continue;
        const double of_runs =
            2 * count.spread().value_or(0) / std::sqrt(std::max<size_t>(count.runs.size(), 1));
        const double error = std::max(static_cast<double>(count.uncertainty.value_or(0)), of_runs);
        Figures moved = figures;
        moved.counts[input.event].runs.clear();
        double furthest = 0;
        for (const double value : {count.mean() - error, count.mean() + error}) {
            moved.counts[input.event].value = at_least_zero(rounded(value));
            if (const auto result = metric.derive(moved))
                furthest = std::max(furthest, std::abs(result->value - middle->value));
        }
        sum += furthest;
    }
    return sum;
}

// To first order, the relative errors of the counts in a product or a ratio add up.
Margin margin_of_metric(const Comparison& comparison, const Measure& measure, const RegionPair& pair,
                        double size) {
    const auto formula_of = [&](size_t side) -> const Metric& {
        return comparison.reports.at(side).metrics[measure.index.at(side).value_or(0)];
    };
    const size_t side = formula_of(1).inputs.empty() ? 0 : 1;
    Margin margin;
    for (const size_t each : {0, 1}) {
        if (formula_of(each).derive)
            margin.width += error_of_derived(formula_of(each), comparison.figures_of(pair, each));
    }
    for (const Metric::Input& input : formula_of(side).inputs) {
        if (formula_of(side).derive && input.from == Metric::Input::From::event) continue;
        for (size_t i = 0; i < pair.changes.size(); ++i) {
            const Measure& other = comparison.measures[i];
            const bool is_input =
                input.from == Metric::Input::From::event
                    ? other.kind == Kind::event && other.index.at(side) == input.event
                    : other.kind == Kind::elapsed && input.from == Metric::Input::From::elapsed;
            const double larger = std::max(pair.changes[i].before(), pair.changes[i].after());
            if (is_input && larger != 0) margin.width += size * pair.changes[i].margin.width / larger;
        }
    }
    return margin;
}

Change change_in(const Comparison& comparison, const Measure& measure, const RegionPair& pair) {
    Change change;
    Both<Estimate> estimates;
    for (const size_t i : {0, 1}) {
        Side side = side_of(comparison.reports.at(i), comparison.figures_of(pair, i), measure.kind,
                            measure.index.at(i), pair.per);
        change.status.at(i) = side.status;
        if (is_complete(side.status)) change.value.at(i) = side.estimate.value;
        estimates.at(i) = std::move(side.estimate);
    }
    const bool is_simulated = change.status[0] == Status::simulated;
    const bool mixes_models =
        measure.kind == Kind::metric
            ? comparison.reports[0].is_simulated() != comparison.reports[1].is_simulated()
            : is_simulated != (change.status[1] == Status::simulated);
    if (!change.value[0] || !change.value[1] || mixes_models) return change;

    if (measure.kind == Kind::metric) {
        change.margin = margin_of_metric(comparison, measure, pair,
                                         std::max(std::abs(change.before()), std::abs(change.after())));
    } else if (measure.kind >= Kind::elapsed) {
        change.margin = margin_between(estimates[0], estimates[1]);
    }
    // Simulated repeats can agree exactly, and the floor still holds.
    const double floor = estimates[0].uncertainty + estimates[1].uncertainty;
    if (is_simulated && change.margin.width < floor) change.margin = {floor, "uncertainty"};

    const double difference = change.after() - change.before();
    constexpr double kRounding = 1e-14;
    change.outcome = std::abs(difference) <= std::abs(change.before()) * kRounding ? Outcome::same
                     : std::abs(difference) <= change.margin.width                 ? Outcome::noise
                     : difference > 0                                              ? Outcome::more
                                                                                   : Outcome::less;
    return change;
}

}  // namespace

std::vector<Measure> measures_of(const Both<Report>& reports) {
    const auto& [before, after] = reports;
    const auto time_in = [](const Report& report) {
        return index_by(report.events, &ReportedEvent::name, "time");
    };
    std::vector<Measure> measures{{Kind::calls, "calls"},
                                  {Kind::ops, "ops"},
                                  {Kind::elapsed, "elapsed", {time_in(before), time_in(after)}, true}};
    for (size_t i = 0; i < after.events.size(); ++i) {
        const ReportedEvent& event = after.events[i];
        if (const auto other = index_by(before.events, &ReportedEvent::canonical, event.canonical))
            measures.push_back({Kind::event, event.name, {other, i}, event.is_duration()});
    }
    std::map<std::string, Measure> metrics;
    for (const size_t side : {0, 1}) {
        for (size_t i = 0; i < reports.at(side).metrics.size(); ++i) {
            const Metric& metric = reports.at(side).metrics[i];
            Measure& measure =
                metrics.try_emplace(metric.key, Measure{Kind::metric, metric.key}).first->second;
            measure.index.at(side) = i;
            measure.restates_a_count = measure.restates_a_count || metric.kind == Metric::Kind::per_op;
        }
    }
    for (auto& [key, measure] : metrics) measures.push_back(std::move(measure));
    return measures;
}

RegionPair pair_of(const Comparison& comparison, Both<size_t> regions) {
    RegionPair pair{regions, comparison.per, {}};
    const bool has_ops = comparison.figures_of(pair, 0).ops != 0 && comparison.figures_of(pair, 1).ops != 0;
    if (pair.per == Per::op && !has_ops) pair.per = Per::call;
    pair.changes.reserve(comparison.measures.size());
    for (const Measure& measure : comparison.measures)
        pair.changes.push_back(change_in(comparison, measure, pair));
    return pair;
}

}  // namespace perfregion::diff
