#include "cli/report/diff/gates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/report/diff/wording.hpp"
#include "events/event.hpp"

namespace perfregion::diff {
namespace {

// By what a run called it; failing that, by any other name of the same event.
std::optional<size_t> gated_event(const std::vector<EventPair>& events, const std::string& name) {
    const auto find = [&](const auto& matches) -> std::optional<size_t> {
        const auto found = std::ranges::find_if(
            events, [&](const EventPair& pair) { return std::ranges::any_of(pair.sides, matches); });
        return found == events.end() ? std::nullopt : std::optional<size_t>(found - events.begin());
    };
    if (const auto found = find([&](const saved::Event& e) { return e.name == name || e.canonical == name; }))
        return found;
    Event parsed;
    if (!parse_event(name, parsed).empty()) return std::nullopt;
    return find([&](const saved::Event& event) { return event.canonical == parsed.canonical.c_str(); });
}

bool is_beyond(const Change& change, double percent) {
    constexpr double kRoundingAllowance = 1 + 1e-13;
    return change.outcome == Outcome::more &&
           change.after() > change.before() * (1 + percent / 100) * kRoundingAllowance;
}

}  // namespace

std::optional<Gate> parse_gate(std::string_view text) {
    const size_t equals = text.rfind('=');  // an event's name can hold some too
    if (equals == 0 || equals == std::string_view::npos || !text.ends_with('%')) return std::nullopt;
    Gate gate{std::string(text.substr(0, equals))};
    const char* end = &text.back();
    const auto [stop, error] =
        std::from_chars(&text[equals + 1], end, gate.percent, std::chars_format::fixed);
    if (error != std::errc() || stop != end || !std::isfinite(gate.percent) || gate.percent < 0)
        return std::nullopt;
    return gate;
}

Judgement judge(const Comparison& comparison, const Gate& gate) {
    const std::optional<size_t> event = gated_event(comparison.events, gate.event);
    if (!event) {
        return {gate,
                GateResult::unjudged,
                {fmt::format("it was not counted on both sides: run both with -e {}", gate.event)}};
    }
    if (comparison.regions.empty())
        return {gate, GateResult::unjudged, {"no region is common to both sides"}};

    Judgement judgement{gate, GateResult::passed, {}};
    std::vector<std::string> regressions;
    for (const RegionPair& region : comparison.regions) {
        const Change& change = region.changes[*event];
        if (change.outcome == Outcome::unknown) {
            judgement.result = GateResult::unjudged;
            judgement.reasons.push_back(label_of(region) + ": " + change.why_unknown);
        } else if (is_beyond(change, gate.percent)) {
            judgement.result = std::max(judgement.result, GateResult::failed);
            regressions.push_back(fmt::format("{}: {} {}", label_of(region),
                                              phrase_for(comparison.events[*event], change),
                                              unit_of(region)));
        }
    }
    judgement.reasons.insert(judgement.reasons.end(), regressions.begin(), regressions.end());
    return judgement;
}

int exit_status_of(const Comparison& comparison) {
    GateResult worst = GateResult::passed;
    for (const Judgement& judgement : comparison.judgements) worst = std::max(worst, judgement.result);
    return static_cast<int>(worst);
}

}  // namespace perfregion::diff
