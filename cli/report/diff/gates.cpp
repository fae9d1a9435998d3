#include "cli/report/diff/gates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "common/base/strings.hpp"
#include "common/values/numbers.hpp"
#include "events/event.hpp"

namespace perfregion::diff {
namespace {

// An event goes by any of its names.
std::optional<size_t> measure_named(const Comparison& comparison, const std::string& name) {
    const Both<std::optional<size_t>> events{event_called(comparison.reports[0].events, name),
                                             event_called(comparison.reports[1].events, name)};
    const auto find = [&](bool in_any_case) {
        return std::ranges::find_if(comparison.measures, [&](const Measure& measure) {
            if (measure.kind == Measure::Kind::event)
                return measure.index[0] == events[0] || measure.index[1] == events[1];
            return (in_any_case ? equal_ignoring_case(measure.name, name) : measure.name == name) &&
                   (measure.kind != Measure::Kind::metric || (measure.index[0] && measure.index[1]));
        });
    };
    auto found = find(false);
    if (found == comparison.measures.end()) found = find(true);
    return found == comparison.measures.end() ? std::nullopt
                                              : std::optional<size_t>(found - comparison.measures.begin());
}

[[noreturn]] void refuse_gate(std::string_view gate, std::string_view why) {
    throw std::invalid_argument(
        fmt::format("in {}, {}; a gate is EVENT=N%, such as instructions=2%", in_quotes(gate).view(), why));
}

double limit_of(std::string_view gate, std::string_view text) {
    Problem problem;
    const std::optional<Decimal> number = parse_percentage(text, problem);
    if (!number) refuse_gate(gate, problem.view());
    const double limit = std::strtod(fmt::format("{}e{}", number->digits, number->exponent).c_str(), nullptr);
    if (!std::isfinite(limit)) refuse_gate(gate, "the limit is too large");
    return limit;
}

// NAMES=N%
void add_gates(std::string_view gate, std::vector<Gate>& gates) {
    const size_t equals = gate.rfind('=');  // an event's name can hold some too
    if (equals == std::string_view::npos) refuse_gate(gate, "there is no =");
    const double limit = limit_of(gate, gate.substr(equals + 1));
    const size_t before = gates.size();
    for (std::string_view names = gate.substr(0, equals); !names.empty();) {
        const std::string_view name = take_event_name(names);
        // As in a=2,b=3%.
        if (const size_t mark = name.find_first_of("=:/");
            mark != std::string_view::npos && name[mark] == '=' && name.substr(mark) != "=delta")
            refuse_gate(gate, "each limit needs its %");
        if (!name.empty()) gates.push_back({std::string(name), limit});
    }
    if (gates.size() == before) refuse_gate(gate, "there is no name before the =");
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

std::vector<Gate> parse_gates(std::string_view text) {
    std::vector<Gate> gates;
    do {
        const std::string_view gate = first_chars(text, std::min(text.find('%'), text.size()) + 1);
        add_gates(trimmed(gate), gates);
        text = after_chars(text, text.find_first_not_of(",; \t\r\n", gate.size()));
    } while (!text.empty());
    return gates;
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
