#include "cli/report/diff/gates.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace perfregion::diff {
namespace {

// An event goes by any of its names.
std::optional<size_t> measure_named(const Comparison& comparison, const std::string& name) {
    const Both<std::optional<size_t>> events{event_called(comparison.reports[0].events, name),
                                             event_called(comparison.reports[1].events, name)};
    const auto found = std::ranges::find_if(comparison.measures, [&](const Measure& measure) {
        if (measure.kind == Measure::Kind::event)
            return measure.index[0] == events[0] || measure.index[1] == events[1];
        return measure.name == name &&
               (measure.kind != Measure::Kind::metric || (measure.index[0] && measure.index[1]));
    });
    return found == comparison.measures.end() ? std::nullopt
                                              : std::optional<size_t>(found - comparison.measures.begin());
}

bool is_beyond(const Change& change, double percent) {
    constexpr double kRounding = 1e-13;
    return change.outcome == Outcome::more &&
           change.difference() > std::abs(change.before()) * (percent / 100 + kRounding);
}

// As when a ratio divides by 0 in both runs, though all its inputs were counted.
bool is_undefined(const Comparison& comparison, const RegionPair& region, size_t index) {
    const Measure& measure = comparison.measures[index];
    if (measure.kind != Measure::Kind::metric) return false;
    for (const size_t side : {0, 1}) {
        const Figures& figures = comparison.figures_of(region, side);
        const Metric& metric = comparison.reports.at(side).metrics[measure.index.at(side).value_or(0)];
        const auto is_missing = [&](const Metric::Input& input) {
            return input.from == Metric::Input::From::event &&
                   !is_complete(figures.counts[input.event].status);
        };
        if (region.changes[index].value.at(side) || figures.calls == 0 ||
            std::ranges::any_of(metric.inputs, is_missing))
            return false;
    }
    return true;
}

}  // namespace

std::optional<Gate> parse_gate(std::string_view text) {
    const size_t equals = text.rfind('=');  // an event's name can hold some too
    if (equals == 0 || equals == std::string_view::npos || !text.ends_with('%')) return std::nullopt;
    double percent = 0;
    const char* end = &text.back();
    const auto [stop, error] = std::from_chars(&text[equals + 1], end, percent, std::chars_format::fixed);
    if (error != std::errc() || stop != end || !std::isfinite(percent) || percent < 0) return std::nullopt;
    return Gate{std::string(text.substr(0, equals)), percent};
}

Judgement judge(const Comparison& comparison, const Gate& gate) {
    if (!gate.percent) {
        if (!comparison.removed.empty()) return {gate, GateResult::failed};
        return {gate, comparison.regions.empty() ? GateResult::unjudged : GateResult::passed};
    }
    Judgement judgement{gate, GateResult::unjudged, measure_named(comparison, gate.name)};
    if (!judgement.measure) return judgement;
    bool has_evidence = false;
    for (size_t i = 0; i < comparison.regions.size(); ++i) {
        if (is_undefined(comparison, comparison.regions[i], *judgement.measure)) continue;
        has_evidence = true;
        const Change& change = comparison.regions[i].changes[*judgement.measure];
        if (change.outcome == Outcome::unknown) judgement.unknown.push_back(i);
        if (is_beyond(change, *gate.percent)) judgement.regressions.push_back(i);
    }
    if (has_evidence && judgement.unknown.empty())
        judgement.result = judgement.regressions.empty() ? GateResult::passed : GateResult::failed;
    return judgement;
}

}  // namespace perfregion::diff
